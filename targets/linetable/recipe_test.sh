#!/usr/bin/env bash
# Builds a sample decoder with the kit: the fuzzer and `conform` must find its
# bug, and must pass it once the bug is fixed.
# Usage: recipe_test.sh PLUMBLINE c|rust|go [KIT_FOLDER]. With no folder it uses the
# kit that pkg-config finds. Exits 77 with no toolchain.
set -euo pipefail
plumbline=$1
templates=$(realpath "$(dirname "$0")/../../docs/templates")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ $# -gt 2 ]]; then
  # A build tree's kit is itself sanitized, and has no .pc files.
  for kind in fuzz adapter; do
    printf 'Name: kit\nDescription: kit\nVersion: 0\nCflags: -I%s\nLibs: %s %s\n' \
      "$templates/../../decoders/include" "-L$3 -lplumbline-$kind-linetable" \
      '-fsanitize=address,undefined -lstdc++ -lm' >"$work/plumbline-$kind-linetable.pc"
  done
  export PKG_CONFIG_PATH=$work
fi

case $2 in
  c)
    file=subject.c symptom=heap-buffer-overflow fix='s/i < size; i/i + 1 < size; i/'
    build() {
      read -ra kit <<<"$(pkg-config --cflags --libs plumbline-fuzz-linetable)"
      clang -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
        subject.c "${kit[@]}" -o fuzzer
      read -ra kit <<<"$(pkg-config --cflags --libs plumbline-adapter-linetable)"
      clang -g -fsanitize=address subject.c "${kit[@]}" -o adapter
    }
    ;;
  rust)
    command -v rustc >/dev/null || {
      echo "skipped: there is no rustc"
      exit 77
    }
    file=subject.rs symptom='add with overflow' fix='s/Some(line + delta)/line.checked_add(delta)/'
    build() { "$templates/rust-kit.sh" subject.rs; }
    ;;
  go)
    file=subject.go symptom='index out of range' fix='s/; i < len/; i+1 < len/'
    build() { "$templates/go-kit.sh" subject.go; }
    ;;
esac
cd "$work"
export PLUMBLINE_CONVENTIONS=--trusts-tables
set -x

# finds COMMAND...: it exits 1, and shows the symptom.
finds() {
  local status=0
  "$@" >output 2>&1 || status=$?
  [[ $status -eq 1 ]] && grep "$symptom" output
}

cp "$templates/$file" .
build
if ./fuzzer -seed=1 -runs=500000 2>output; then exit 1; fi
grep "$symptom" output
finds "$plumbline" repro --fuzzer ./fuzzer crash-*
finds "$plumbline" conform --timeout 20 --versions 3.9 -- ./adapter

sed -i "$fix" "$file"
build
./fuzzer -seed=1 -runs=5000 2>output
"$plumbline" conform --timeout 20 --versions 3.9 --trusts-tables -- ./adapter
# Neither decoder notices half a pair.
unset PLUMBLINE_CONVENTIONS
if ./fuzzer -seed=1 -runs=500000 2>output; then exit 1; fi
grep 'FINDING: a cut or malformed table' output

if [[ $2 == c && $# -eq 2 ]]; then
  # A decoder that is still stuck when the campaign's time is up must not pass.
  # A hang takes long to confirm, so ctest leaves this to ci/matrix.
  sed -i 's/int64_t address = 0;/& for (volatile int stuck = first_line == 37 * 100; stuck;) {}/' "$file"
  build
  symptom='FINDING in fuzzer: hang'
  finds "$plumbline" fuzz ./fuzzer --time 8 --jobs 1
fi
