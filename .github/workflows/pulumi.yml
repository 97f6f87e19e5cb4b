# One Pulumi run on one stack, for the other workflows. The manual's docs/pull-requests.md says what to set up.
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
    # GitHub's own runners allow no more than 360. A rollout in waves may need more, on a runner of yours.
    timeout-minutes: ${{ fromJSON(vars.PULUMI_TIMEOUT_MINUTES || '360') }}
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

      # A job that GitHub ends leaves the stack locked and reports nothing, so Pulumi is interrupted before that.
      - id: clock
        name: Note when Pulumi must stop
        env:
          MINUTES: ${{ vars.PULUMI_TIMEOUT_MINUTES || '360' }}
        run: |
          if ! [[ "$MINUTES" =~ ^[1-9][0-9]*$ ]] || ((MINUTES < 30)); then
            echo "::error::The variable PULUMI_TIMEOUT_MINUTES must be a whole number, 30 or more."
            exit 1
          fi
          if [ "$RUNNER_ENVIRONMENT" = github-hosted ] && ((MINUTES > 360)); then
            echo "::warning::PULUMI_TIMEOUT_MINUTES is $MINUTES, but GitHub's own runners allow 360, so that is the limit."
            MINUTES=360
          fi
          echo "deadline=$(($(date +%s) + (MINUTES - 15) * 60))" >>"$GITHUB_OUTPUT"

      - id: approval
        name: Check that somebody had to approve
        if: inputs.needs-approval
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          environment=$(gh api "repos/$GITHUB_REPOSITORY/environments/$STACK")
          if ! jq -e 'any(.protection_rules[]?; .type == "required_reviewers")' <<<"$environment" >/dev/null; then
            echo "::error::The environment $STACK has no required reviewers. Add them under Settings, Environments."
            exit 1
          fi

      # A job keeps its commit when it is re-run, and while it waits for an approval or for its turn. A later commit may
      # have been deployed by then, and this one would delete the clusters which that one added.
      - id: newest
        name: Check that this is the newest commit
        if: inputs.action == 'up'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          newest=$(gh api "repos/$GITHUB_REPOSITORY/git/ref/${GITHUB_REF#refs/}" --jq .object.sha)
          if [ "$newest" != "$GITHUB_SHA" ]; then
            echo "::error::Nothing was deployed, since the branch has moved on to $newest, which this commit could undo." \
              "Follow the run of that commit, or choose Run workflow under Actions, Deploy."
            exit 1
          fi

      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false

      - id: install
        name: Install the packages
        run: |
          if [ -f pnpm-lock.yaml ]; then
            command -v pnpm >/dev/null || npm install --global pnpm@12
            pnpm install --frozen-lockfile --ignore-scripts
          else
            npm ci --ignore-scripts
          fi
          echo "pulumi=$(jq -r .version node_modules/@pulumi/pulumi/package.json)" >>"$GITHUB_OUTPUT"

      # With no command, it only installs.
      - uses: pulumi/actions@v7
        with:
          pulumi-version: ${{ steps.install.outputs.pulumi }}

      - id: pulumi
        name: Run Pulumi
        env:
          DEADLINE: ${{ steps.clock.outputs.deadline }}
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
          log="$RUNNER_TEMP/pulumi.log" seconds=$((DEADLINE - $(date +%s))) code=0
          # With --foreground, Pulumi gets the signal once. A second one would keep it from finishing its open steps.
          timeout --foreground --signal INT --kill-after 10m "$((seconds > 0 ? seconds : 1))" \
            pulumi "${command[@]}" --refresh --stack "$STACK" --non-interactive --color never --suppress-outputs 2>&1 |
            tee "$log" || code=$?
          if ((code != 0 && $(date +%s) >= DEADLINE)); then
            echo "error: The job ran out of time, so Pulumi was interrupted." \
              "Choose Run workflow under Actions, Deploy, and a deployment goes on from there." \
              "If the stack is locked, run pulumi cancel first. PULUMI_TIMEOUT_MINUTES sets the limit." | tee -a "$log"
          fi
          exit "$code"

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
          heading="$marker"$'\n'"### $ACTION of $STACK at $COMMIT: $OUTCOME"
          node --require tsx/cjs .github/scripts/report.ts "$heading" "$log" "$report" "$GITHUB_STEP_SUMMARY"
          [ -n "$PULL_REQUEST" ] || exit 0

          issues="repos/$GITHUB_REPOSITORY/issues"
          earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" | jq -rs --arg marker "$marker" \
            'add | map(select(.user.login == "github-actions[bot]" and (.body | startswith($marker)))) | .[0].id // ""')
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$report"
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$report"
          fi

      # After a failure too: the clusters' health often explains the drift.
      - id: status
        name: Show the clusters' health
        if: ${{ !cancelled() && inputs.action == 'drift' && steps.install.outcome == 'success' }}
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_TEXT }}
        run: |
          if [ -z "$KUBECONFIG_TEXT" ]; then
            echo "::error::The job's environment has no credentials. Add the secret KUBECONFIG_TEXT to it."
            exit 1
          fi
          credentials=$(mktemp -d "$RUNNER_TEMP/credentials.XXXXXX")
          trap 'rm -rf "$credentials"' EXIT
          export KUBECONFIG="$credentials/kubeconfig"
          printf '%s\n' "$KUBECONFIG_TEXT" >"$KUBECONFIG"
          unset KUBECONFIG_TEXT

          # --no-install keeps npx from fetching another package of that name. The package's own checkout runs its source.
          cli=(npx --no-install pulumi-hypershift)
          [ ! -f pnpm-lock.yaml ] || cli=(pnpm exec pulumi-hypershift)
          [ -e node_modules/pulumi-hypershift ] || cli=(node --require tsx/cjs cli/main.ts)
          printf '### status of %s\n\n' "$STACK" >>"$GITHUB_STEP_SUMMARY"
          if ! "${cli[@]}" status "Pulumi.$STACK.yaml" --markdown | tee -a "$GITHUB_STEP_SUMMARY"; then
            printf '\n%s\n' "A cluster is unhealthy, or the status could not be read. See the job's log." >>"$GITHUB_STEP_SUMMARY"
            exit 1
          fi
