name: cuda-tidy
description: Lint CUDA code and annotate the findings. Needs no GPU and no CUDA toolkit.
inputs:
  arguments:
    description: Paths and options for cuda-tidy, one on each line.
    default: ""
  changed-since:
    description: Lint only what changed since this git revision.
    default: ""
  sarif-file:
    description: Also write the findings to this file, for code scanning.
    default: ""
  wheel:
    description: The path or URL of a cuda-tidy wheel. Without it, the one on PATH is used, or else one is built.
    default: ""
  working-directory:
    description: Where to run.
    default: "."
runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/packaging/github-action.sh"'
      # Inputs travel as variables, so that the shell never reads them as code.
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        WHEEL: ${{ inputs.wheel }}
