name: CudaBudget
description: Holds a CUDA build against its budgets, and writes the job's summary and annotations.
inputs:
  path:
    description: A build folder, or any other folder, package or binary.
    default: build
  options:
    description: Further options of `cuda-budget check`, such as `--regs 64`.
    default: ""
  package:
    description: The path of CudaBudget's tarball. Without it, cuda-budget must be on the PATH.
    default: ""
outputs:
  sarif:
    description: The path of the results, for code scanning.
    value: ${{ steps.check.outputs.sarif }}
runs:
  using: composite
  steps:
    - id: check
      shell: bash
      env:
        BUDGET_PATH: ${{ inputs.path }}
        BUDGET_OPTIONS: ${{ inputs.options }}
        BUDGET_PACKAGE: ${{ inputs.package }}
      run: '"$GITHUB_ACTION_PATH/scripts/check-in-action"'
