name: Plumbline
description: Check a profiler's decoder, unwinder or profiles, and gate on its known failures.
inputs:
  run:
    description: >-
      One `conform`, `probe` or `fuzz` command, without the word `plumbline`. Quotes group words, and no shell reads it.
      With none, Plumbline is only installed, so that a later step can link a kit.
  known-failures:
    description: The file of known failures, if there is one.
  name:
    description: The name of the artifact, and of the folder that holds the reports. Each use, and each job of a matrix, needs its own.
    default: plumbline-report
  archive:
    description: The path or URL of an archive to use, in place of this version's release.
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/action"'
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_KNOWN_FAILURES: ${{ inputs.known-failures }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_ARCHIVE: ${{ inputs.archive }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - if: ${{ !cancelled() && inputs.run != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ inputs.name }}
