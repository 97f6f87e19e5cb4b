# Applies main to the stacks of .github/stacks.txt, one line after another.
name: Deploy

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  actions: read
  contents: read
  id-token: write # for signing in to Azure with no secret

# Only `needs` guarantees an order, so each line of the list has a job. A job is skipped when the one before it fails.
jobs:
  stacks:
    if: github.ref == 'refs/heads/main'
    uses: ./.github/workflows/stacks.yml

  line-1:
    needs: stacks
    if: fromJSON(needs.stacks.outputs.lines || '[]')[0]
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.stacks.outputs.lines)[0] }}
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: ${{ matrix.stack }}
      action: up
      needs-approval: ${{ matrix.approve }}
    secrets: inherit

  line-2:
    needs: [stacks, line-1]
    if: fromJSON(needs.stacks.outputs.lines || '[]')[1]
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.stacks.outputs.lines)[1] }}
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: ${{ matrix.stack }}
      action: up
      needs-approval: ${{ matrix.approve }}
    secrets: inherit

  line-3:
    needs: [stacks, line-2]
    if: fromJSON(needs.stacks.outputs.lines || '[]')[2]
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.stacks.outputs.lines)[2] }}
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: ${{ matrix.stack }}
      action: up
      needs-approval: ${{ matrix.approve }}
    secrets: inherit

  line-4:
    needs: [stacks, line-3]
    if: fromJSON(needs.stacks.outputs.lines || '[]')[3]
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.stacks.outputs.lines)[3] }}
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: ${{ matrix.stack }}
      action: up
      needs-approval: ${{ matrix.approve }}
    secrets: inherit

  line-5:
    needs: [stacks, line-4]
    if: fromJSON(needs.stacks.outputs.lines || '[]')[4]
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.stacks.outputs.lines)[4] }}
    uses: ./.github/workflows/pulumi.yml
    with:
      stack: ${{ matrix.stack }}
      action: up
      needs-approval: ${{ matrix.approve }}
    secrets: inherit
