# Reads the list in .github/stacks.txt, for the other workflows.
name: Stacks

on:
  workflow_call:
    outputs:
      all:
        description: The names of all stacks, as a JSON list
        value: ${{ jobs.list.outputs.all }}
      lines:
        description: For each line, a JSON list of its stacks, each with `stack` and `approve`
        value: ${{ jobs.list.outputs.lines }}

defaults:
  run:
    shell: bash

jobs:
  list:
    # A fork inherits no variables, so nothing runs there.
    if: vars.PULUMI_BACKEND_URL != ''
    runs-on: ${{ vars.PULUMI_RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      all: ${{ steps.list.outputs.all }}
      lines: ${{ steps.list.outputs.lines }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - id: list
        name: Read the list
        run: |
          list=.github/stacks.txt
          if [ -f "$list" ]; then text=$(cat "$list"); else text=$'stage\napprove: prod'; fi
          shopt -s nullglob
          result=$(jq -n --arg text "$text" -f .github/scripts/stacks.jq --args Pulumi.*.yaml)
          jq -r --arg list "$list" '(.notices[] | "::notice::\(.)"), (.errors[] | "::error file=\($list)::\(.)")' <<<"$result"
          jq -e '.errors == []' <<<"$result" >/dev/null
          # GitHub refuses an empty matrix, so with no stack there is no output, and the jobs that need one are skipped.
          jq -r 'select(.lines != []) | "all=\([.lines[][].stack] | tojson)", "lines=\(.lines | tojson)"' <<<"$result" >>"$GITHUB_OUTPUT"
