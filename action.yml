name: releasefeed
description: Fails a pull request that bumps a Cluster API provider to a version which needs work first.

inputs:
  base:
    description: The git ref that the pull request merges into. Check out with fetch-depth 0.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  manifests:
    description: Rendered manifests to examine in place of the repository's own files.
    default: ""
  kubernetes-version:
    description: The management cluster's Kubernetes version.
    default: ""
  token:
    description: Reads the providers' releases on GitHub.
    default: ${{ github.token }}

outputs:
  verdict:
    description: UpToDate, Clear, ActionRequired or Unknown.
    value: ${{ steps.check.outputs.verdict }}
  markdown:
    description: The path of the answer as a comment. It is in the job summary too.
    value: ${{ steps.check.outputs.markdown }}
  sarif:
    description: The path of the answer as SARIF, for github/codeql-action/upload-sarif.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install releasefeed
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/releasefeed"
        pip=("$RUNNER_TEMP/releasefeed/bin/pip" install --quiet)
        "${pip[@]}" --require-hashes --requirement "$GITHUB_ACTION_PATH/requirements/runtime.txt"
        "${pip[@]}" --no-deps "$GITHUB_ACTION_PATH"

    # Inputs reach the script as variables, so that none of them can become a command.
    - id: check
      name: Check the bumps
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        MANIFESTS: ${{ inputs.manifests }}
        KUBERNETES_VERSION: ${{ inputs.kubernetes-version }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        answer=$RUNNER_TEMP/releasefeed/answer
        check=("$RUNNER_TEMP/releasefeed/bin/releasefeed" check "--git-diff=$BASE")
        check+=(${MANIFESTS:+"--manifests=$MANIFESTS"})
        check+=(${KUBERNETES_VERSION:+"--kubernetes-version=$KUBERNETES_VERSION"})

        code=0
        "${check[@]}" -o markdown > "$answer.md" || code=$?
        [ -s "$answer.md" ] || exit 2
        "${check[@]}" -o sarif > "$answer.sarif" || true
        cat "$answer.md" >> "$GITHUB_STEP_SUMMARY"
        {
          echo "verdict=$(sed -n '1s/^# Verdict: //p' "$answer.md")"
          echo "markdown=$answer.md"
          echo "sarif=$answer.sarif"
        } >> "$GITHUB_OUTPUT"
        exit "$code"
