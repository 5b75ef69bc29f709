name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The archive needs a C library as new as the one that it was built with.
      - run: docker run --rm -v "$PWD:/plumbline" debian:12 /plumbline/ci/package
      # No file has this name if the tag is not the changelog's version.
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md "dist/plumbline-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz" dist/*.deb
        env:
          GH_TOKEN: ${{ github.token }}
