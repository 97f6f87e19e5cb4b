# Comments on a pull request with what it would do to each environment.
name: Preview

on: pull_request

permissions:
  contents: read
  id-token: write # for signing in to Azure with no secret
  pull-requests: write

jobs:
  stacks:
    # Whoever can preview can decrypt the stack's secrets, so code from a fork never does. Dependabot gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    uses: ./.github/workflows/stacks.yml

  preview:
    needs: stacks
    if: needs.stacks.outputs.all != ''
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(needs.stacks.outputs.all) }}
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: ${{ matrix.stack }}
      action: preview
    secrets: inherit
