name: Matrix
on:
  schedule:
    - cron: '41 2 * * 0'
  workflow_dispatch:
permissions:
  contents: read
jobs:
  list:
    runs-on: ubuntu-24.04
    outputs:
      jobs: ${{ steps.list.outputs.jobs }}
    steps:
      - uses: actions/checkout@v4
      - id: list
        working-directory: ci/matrix.d
        run: echo "jobs=$(jq -cn '$ARGS.positional' --args -- *)" >>"$GITHUB_OUTPUT"
  run:
    needs: list
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        job: ${{ fromJSON(needs.list.outputs.jobs) }}
    # Its jobs trace children, use perf events, and make a root file system.
    container:
      image: debian:12
      options: --privileged --init
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates curl bzip2
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ci/matrix "$JOB"
        env:
          JOB: ${{ matrix.job }}
