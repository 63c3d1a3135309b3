name: toolvouch
description: Proves that an AI agent's tools work
branding: { icon: check-circle, color: green }

inputs:
  suite:
    description: A suite file, a folder that holds one, a server's URL, a JavaScript tool or npm:PACKAGE
    default: toolvouch.yaml
  only:
    description: The connectors to check, one on each line. With none, all are checked
    default: ""
  strict:
    description: With `true`, a warning, a flaky pass or a connector with no fixtures fails the step
    default: "false"
  junit:
    description: Where to write a JUnit report
    default: ""
  html:
    description: Where to write an HTML report
    default: ""
  server:
    description: Run on this toolvouch server, with the token in the variable TOOLVOUCH_TOKEN
    default: ""

outputs:
  exit-code:
    description: 0 passed, 1 failed, 2 invalid, 3 could not run, 4 nothing checked
    value: ${{ steps.check.outputs.exit-code }}

# An input reaches a shell only as a variable, so it stays text.
runs:
  using: composite
  steps:
    - name: Install toolvouch
      shell: bash
      run: |
        command -v toolvouch && exit 0
        version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
        mkdir -p "$RUNNER_TEMP/toolvouch"
        npm install --prefix "$RUNNER_TEMP/toolvouch" --ignore-scripts --no-audit --no-fund "toolvouch@$version"
        echo "$RUNNER_TEMP/toolvouch/node_modules/.bin" >> "$GITHUB_PATH"

    - name: Check
      id: check
      shell: bash
      env:
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_SERVER: ${{ inputs.server }}
      run: |
        summary="$RUNNER_TEMP/toolvouch-summary.md"
        flags=("--markdown=$summary")
        [[ $INPUT_STRICT == true ]] && flags+=(--strict)
        [[ $INPUT_JUNIT ]] && flags+=("--junit=$INPUT_JUNIT")
        [[ $INPUT_HTML ]] && flags+=("--html=$INPUT_HTML")
        [[ $INPUT_SERVER ]] && flags+=("--server=$INPUT_SERVER")
        while IFS= read -r name; do
          [[ $name ]] && flags+=("--only=$name")
        done <<< "$INPUT_ONLY"
        code=0
        toolvouch check "${flags[@]}" "${INPUT_SUITE/#-/./-}" || code=$?
        [[ -f $summary ]] && cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        exit "$code"
