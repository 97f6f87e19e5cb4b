# Fails when an environment is no longer what main says, or has an unhealthy cluster. Changes nothing.
name: Drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  id-token: write # for signing in to Azure with no secret

jobs:
  stacks:
    uses: ./.github/workflows/stacks.yml

  drift:
    needs: stacks
    if: needs.stacks.outputs.all != ''
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(needs.stacks.outputs.all) }}
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: ${{ matrix.stack }}
      action: drift
    secrets: inherit
