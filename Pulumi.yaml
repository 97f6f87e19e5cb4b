name: hypershift
description: OpenShift hosted control planes, one stack per environment
main: index.ts
runtime:
  name: nodejs
  options:
    # tsx runs the source as it is: no build step, and no type check on each run.
    typescript: false
    nodeargs: --require tsx/cjs
