#!/bin/sh
# Starts the Node.js host of 3.68, which reads a project's runtime options from its flags alone.
# An old engine passes those flags. A new one passes only its address, so they are read from Pulumi.yaml here.
set -e
host=$1
shift
if [ $# = 1 ]; then
  flags=$(node "$(dirname "$0")/runtime-flags.js")
  eval "set -- $flags \"\$1\""
fi
exec "$host" "$@"
