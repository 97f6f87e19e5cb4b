# One Pulumi run on one stack, for the other workflows. docs/pull-requests.md says what to set up.
name: Pulumi

on:
  workflow_call:
    inputs:
      stack:
        description: The stack, whose file is Pulumi.<stack>.yaml
        type: string
        required: true
      action:
        description: preview, up or drift
        type: string
        required: true
      needs-approval:
        description: Refuse to run unless the environment has required reviewers
        type: boolean
        default: false

defaults:
  run:
    shell: bash

jobs:
  pulumi:
    name: ${{ inputs.action }} ${{ inputs.stack }}
    # A fork inherits no variables, so nothing runs there.
    if: vars.PULUMI_BACKEND_URL != ''
    runs-on: ${{ vars.PULUMI_RUNNER || 'ubuntu-latest' }}
    # Only `up` gets the credentials that can write.
    environment: ${{ inputs.stack }}${{ inputs.action != 'up' && '-preview' || '' }}
    timeout-minutes: 360
    concurrency:
      group: pulumi-${{ inputs.stack }}-${{ inputs.action }}-${{ github.event.pull_request.number }}
      cancel-in-progress: ${{ inputs.action == 'preview' }}
    env:
      STACK: ${{ inputs.stack }}
      ACTION: ${{ inputs.action }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - id: stack
        name: Find the stack
        run: |
          if [ -f "Pulumi.$STACK.yaml" ]; then
            echo "exists=true" >>"$GITHUB_OUTPUT"
            echo "pulumi=$(jq -r '.packages["node_modules/@pulumi/pulumi"].version' package-lock.json)" >>"$GITHUB_OUTPUT"
          else
            echo "::notice::There is no Pulumi.$STACK.yaml, so there is nothing to do."
          fi

      - id: approval
        name: Check that somebody had to approve
        if: steps.stack.outputs.exists && inputs.needs-approval
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          environment=$(gh api "repos/$GITHUB_REPOSITORY/environments/$STACK")
          if ! jq -e 'any(.protection_rules[]?; .type == "required_reviewers")' <<<"$environment" >/dev/null; then
            echo "::error::The environment $STACK has no required reviewers. Add them under Settings, Environments."
            exit 1
          fi

      - if: steps.stack.outputs.exists
        uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false

      # With no command, it only installs.
      - if: steps.stack.outputs.exists
        uses: pulumi/actions@v7
        with:
          pulumi-version: ${{ steps.stack.outputs.pulumi }}

      - if: steps.stack.outputs.exists
        run: npm ci --ignore-scripts

      - id: pulumi
        name: Run Pulumi
        if: steps.stack.outputs.exists
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_TEXT }}
          CLOUDS_YAML_TEXT: ${{ secrets.CLOUDS_YAML_TEXT }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AZURE_STORAGE_ACCOUNT: ${{ secrets.AZURE_STORAGE_ACCOUNT }}
          AZURE_STORAGE_KEY: ${{ secrets.AZURE_STORAGE_KEY }}
          ARM_CLIENT_ID: ${{ secrets.ARM_CLIENT_ID }}
          ARM_CLIENT_SECRET: ${{ secrets.ARM_CLIENT_SECRET }}
          IBMCLOUD_API_KEY: ${{ secrets.IBMCLOUD_API_KEY }}
        run: |
          if [ -z "$KUBECONFIG_TEXT" ]; then
            echo "::error::The job's environment has no credentials. Add the secret KUBECONFIG_TEXT to it."
            exit 1
          fi
          # Always these two files, so that a runner's own kubeconfig or clouds.yaml is never used.
          credentials=$(mktemp -d "$RUNNER_TEMP/credentials.XXXXXX")
          trap 'rm -rf "$credentials"' EXIT
          export KUBECONFIG="$credentials/kubeconfig" OS_CLIENT_CONFIG_FILE="$credentials/clouds.yaml"
          printf '%s\n' "$KUBECONFIG_TEXT" >"$KUBECONFIG"
          printf '%s\n' "$CLOUDS_YAML_TEXT" >"$OS_CLIENT_CONFIG_FILE"
          unset KUBECONFIG_TEXT CLOUDS_YAML_TEXT
          if [ -n "$ARM_CLIENT_ID" ] && [ -z "$ARM_CLIENT_SECRET" ]; then export ARM_USE_OIDC=true; fi

          case "$ACTION" in
            preview) command=(preview --diff) ;;
            drift) command=(preview --diff --expect-no-changes) ;;
            up) command=(up --yes) ;;
            *) echo "::error::$ACTION is not preview, up or drift." && exit 1 ;;
          esac
          pulumi "${command[@]}" --refresh --stack "$STACK" --non-interactive --color never --suppress-outputs 2>&1 |
            tee "$RUNNER_TEMP/pulumi.log"

      # After a failure too: a refused change is what a reviewer most needs to see.
      - id: report
        name: Report
        if: ${{ !cancelled() && steps.pulumi.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          OUTCOME: ${{ steps.pulumi.outcome }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
        run: |
          log="$RUNNER_TEMP/pulumi.log" report="$RUNNER_TEMP/report.md" marker="<!-- pulumi $ACTION $STACK -->"
          [ -f "$log" ] || exit 0
          as_html() { sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g'; }
          {
            printf '%s\n### %s of %s at %s: %s\n\n' "$marker" "$ACTION" "$STACK" "$COMMIT" "$OUTCOME"
            # A comment holds 65,536 characters. Deletions come first, then errors, and what changes nothing last.
            echo "<pre>"
            as_html <"$log" | awk '
              /WILL BE DELETED/ { rank[NR] = 1 }
              !rank[NR] && /^ *(error: |- [a-zA-Z0-9.-]+: .*\.$)/ { rank[NR] = 2 }
              !rank[NR] && /^ *(warning: |(info: )?clusters\.)/ { rank[NR] = /nothing happens to its nodes/ ? 4 : 3 }
              rank[NR] { line[NR] = $0 }
              END {
                for (wanted = 1; wanted <= 4; wanted++) for (n = 1; n <= NR; n++) if (rank[n] == wanted) {
                  size += length(line[n]) + 1
                  if (size <= 20000) print line[n]; else left++
                }
                if (left) print "... and " left " more lines, which the log of the job has."
              }'
            printf '</pre>\n<details><summary>The end of the log</summary>\n\n<pre>\n'
            as_html <"$log" | tail -c 40000
            printf '</pre>\n</details>\n'
          } >"$report"
          cat "$report" >>"$GITHUB_STEP_SUMMARY"
          [ -n "$PULL_REQUEST" ] || exit 0

          issues="repos/$GITHUB_REPOSITORY/issues"
          earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" | jq -rs --arg marker "$marker" \
            'add | map(select(.user.login == "github-actions[bot]" and (.body | startswith($marker)))) | .[0].id // ""')
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$report"
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$report"
          fi
