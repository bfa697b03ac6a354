name: qagate
description: Judge test evidence against a policy, and fail the job on BLOCK.
branding: {icon: shield, color: green}

inputs:
  evidence:
    description: Files, folders or globs, one a line. By default, the policy's evidence.
  gate:
    description: The policy's gate to use, in place of its first.
  policy:
    description: The policy, in place of the nearest qagate.yaml.
  policy-from:
    description: A trusted revision to take the policy and its files from, such as a pull request's base.
  commit:
    description: The candidate, in place of the files that are checked out.
  produced-at:
    description: The commit that was tested, for reports that do not state one.
  since:
    description: The last release, from which the change is measured.
  base:
    description: The branch or commit that a pull request is to be merged into. Its tests are compared with that.
  sync:
    description: "`true` to fetch and publish shared runs first, or `pull-only` to fetch them. Off unless set."
  keep:
    description: With `sync` true, drop shared runs older than this, such as 90d.
  slice:
    description: Require only the scenarios in this slice.
  out:
    description: Reports to write, one FORMAT=PATH a line, such as html=qagate.html.
  comment:
    description: "`true` to keep a comment on the pull request, which needs `pull-requests: write`. Off unless set."
  token:
    description: The token to comment with.
    default: ${{ github.token }}
  working-directory:
    description: The folder to run in.
    default: .

outputs:
  verdict:
    description: PASS or BLOCK. Empty if qagate could not judge.
    value: ${{ steps.verify.outputs.verdict }}

# Inputs reach the scripts only as environment variables, so none is ever read as shell code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install qagate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/qagate"
        "$PYTHON" -I -m venv "$venv"
        if [ "$RUNNER_OS" = Windows ]; then bin="$venv/Scripts"; else bin="$venv/bin"; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "qagate=$bin/qagate" >> "$GITHUB_OUTPUT"

    - id: verify
      name: Verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        QAGATE: ${{ steps.install.outputs.qagate }}
        EVIDENCE: ${{ inputs.evidence }}
        GATE: ${{ inputs.gate }}
        POLICY: ${{ inputs.policy }}
        POLICY_FROM: ${{ inputs.policy-from }}
        COMMIT: ${{ inputs.commit }}
        PRODUCED_AT: ${{ inputs.produced-at }}
        SINCE: ${{ inputs.since }}
        BASE: ${{ inputs.base }}
        SYNC: ${{ inputs.sync }}
        KEEP: ${{ inputs.keep }}
        SLICE: ${{ inputs.slice }}
        OUT: ${{ inputs.out }}
        COMMENT: ${{ inputs.comment }}
      run: |
        add() { if [ -n "$2" ]; then args+=("$1$2"); fi; }

        args=(sync)
        add --policy= "$POLICY"
        case "${SYNC:-false}" in
          false) ;;
          true) add --keep= "$KEEP"; "$QAGATE" "${args[@]}" ;;
          pull-only) "$QAGATE" "${args[@]}" --pull-only ;;
          *) echo "error: the input sync must be true, pull-only or false" >&2; exit 2 ;;
        esac

        args=(verify)
        add --gate= "$GATE"
        add --policy= "$POLICY"
        add --policy-from= "$POLICY_FROM"
        add --commit= "$COMMIT"
        add --produced-at= "$PRODUCED_AT"
        add --since= "$SINCE"
        add --base= "$BASE"
        add --slice= "$SLICE"
        while read -r line; do add --out= "${line%$'\r'}"; done <<< "$OUT"
        case "${COMMENT:-false}" in
          false) ;;
          true) add --out=markdown= "$RUNNER_TEMP/qagate-comment.md" ;;
          *) echo "error: the input comment must be true or false" >&2; exit 2 ;;
        esac
        args+=(--)
        while read -r line; do add "" "${line%$'\r'}"; done <<< "$EVIDENCE"

        status=0
        "$QAGATE" "${args[@]}" || status=$?
        case "$status" in
          0) echo verdict=PASS >> "$GITHUB_OUTPUT" ;;
          1) echo verdict=BLOCK >> "$GITHUB_OUTPUT" ;;
        esac
        exit "$status"

    # A step of its own, so that only it sees the token, and nothing in it can change the verdict.
    - id: comment
      name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' }}
      continue-on-error: true
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        TOKEN: ${{ inputs.token }}
        VERDICT: ${{ steps.verify.outputs.verdict }}
        REPORT: ${{ runner.temp }}/qagate-comment.md
        GATE: ${{ inputs.gate }}
        POLICY: ${{ inputs.policy }}
        SLICE: ${{ inputs.slice }}
        FOLDER: ${{ inputs.working-directory }}
      run: |
        "$PYTHON" -I "$GITHUB_ACTION_PATH/action/comment.py"
