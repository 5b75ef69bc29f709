name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    # ci/lint's rules are those of this release's clang-format and clang-tidy.
    container:
      image: debian:12
      options: --cap-add SYS_PTRACE
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
