# Fails when an environment is no longer what main says. Changes nothing.
name: Drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  id-token: write # for signing in to Azure with no secret

jobs:
  drift:
    strategy:
      fail-fast: false
      matrix:
        stack: [stage, prod]
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: ${{ matrix.stack }}
      action: drift
    secrets: inherit
