#!/usr/bin/env bash
# Builds ./fuzzer and ./adapter from a Go file or package that exports a
# subject's function. Usage: go-kit.sh subject.go [SUBJECT]
set -euo pipefail
subject=${2:-linetable}
CGO_CFLAGS="-O2 -g $(pkg-config --cflags "plumbline-fuzz-$subject")"
export CC=clang CGO_ENABLED=1 CGO_CFLAGS

# A panic ends the process, which is a finding.
go build -buildmode=c-archive -tags=libfuzzer -gcflags=all=-d=libfuzzer -o libfuzzed.a "$1"
read -ra kit <<<"$(pkg-config --libs "plumbline-fuzz-$subject")"
clang -fsanitize=fuzzer,address,undefined "${kit[@]}" libfuzzed.a -o fuzzer

go build -buildmode=c-archive -o libplain.a "$1"
read -ra kit <<<"$(pkg-config --libs "plumbline-adapter-$subject")"
clang "${kit[@]}" libplain.a -o adapter
