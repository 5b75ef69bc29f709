#!/usr/bin/env bash
# Builds ./fuzzer and ./adapter from a Rust file that defines
# plumbline_subject_lookup_line. Usage: rust-kit.sh subject.rs
#
# With Cargo, set crate-type = ["staticlib"], put `checks` and `coverage` in
# RUSTFLAGS, and pass --target, so that build scripts do not get them.
set -euo pipefail

# An overflow or a panic ends the process, which is a finding.
checks=(-C opt-level=2 -C debuginfo=1 -C codegen-units=1 -C panic=abort
  -C overflow-checks=on -C debug-assertions=on)
coverage=(-C passes=sancov-module
  -C llvm-args=-sanitizer-coverage-level=4
  -C llvm-args=-sanitizer-coverage-inline-8bit-counters
  -C llvm-args=-sanitizer-coverage-pc-table
  -C llvm-args=-sanitizer-coverage-trace-compares)

rustc --edition 2021 --crate-type staticlib "${checks[@]}" "${coverage[@]}" "$1" -o libfuzzed.a
read -ra kit <<<"$(pkg-config --libs plumbline-fuzz-linetable)"
clang -fsanitize=fuzzer,address,undefined "${kit[@]}" libfuzzed.a -o fuzzer

rustc --edition 2021 --crate-type staticlib "${checks[@]}" "$1" -o libplain.a
read -ra kit <<<"$(pkg-config --libs plumbline-adapter-linetable)"
clang "${kit[@]}" libplain.a -o adapter
