name: gpucompat
description: Finds what breaks between CUDA or ROCm releases, and annotates the lines.
inputs:
  path:
    description: The folder to scan.
    default: .
  targets:
    description: The releases to check, such as cuda@11.8.. The default is that of .gpucompat.json.
    default: ''
  install:
    description: Releases whose headers to get first, such as cuda@12.4. Not needed where a toolkit is installed.
    default: ''
  sarif:
    description: A file to write SARIF to, for code scanning.
    default: ''
  args:
    description: More words for `gpucompat scan`, split at blanks.
    default: ''
runs:
  using: composite
  steps:
    # Inputs travel in the environment, so none is ever read as shell code.
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_INSTALL: ${{ inputs.install }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_ARGS: ${{ inputs.args }}
