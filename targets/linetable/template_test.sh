#!/usr/bin/env bash
# Builds an adapter template, bare and then with a decoder in its marked place.
# Usage: template_test.sh PLUMBLINE c|rust|go|python. Exits 77 with no toolchain.
set -euo pipefail
plumbline=$1
templates=$(realpath "$(dirname "$0")/../../docs/templates")

# Each decoder reads the tables of 3.9.
case $2 in
  c)
    file=adapter.c tool=cc
    build() { cc -fsanitize=address adapter.c -o adapter; }
    decoder='if (python == 309) { long at = 0; unsigned sum = first_line;
      for (size_t i = 0; i + 1 < size && (at += table[i]) <= offset; i += 2)
        sum += (signed char)table[i + 1];
      *line = sum; return NULL; }'
    ;;
  rust)
    file=adapter.rs tool=rustc
    build() { rustc adapter.rs; }
    decoder='if python == 309 { let (mut at, mut sum) = (0, first_line as i64);
      for pair in table.chunks_exact(2) { at += pair[0] as i32;
        if at <= offset { sum += pair[1] as i8 as i64 } }
      return sum.to_string(); }'
    ;;
  go)
    file=adapter.go tool=go
    build() { CGO_ENABLED=0 GOCACHE=${GOCACHE:-$PWD/cache} go build adapter.go; }
    decoder='if python == 309 { at := 0
      for i := 0; i+1 < len(table); i += 2 {
        if at += int(table[i]); at <= offset { firstLine += int(int8(table[i+1])) } }
      return fmt.Sprint(firstLine) }'
    ;;
  python)
    file=adapter.py tool=python3
    build() { printf '#!/bin/sh\nexec python3 adapter.py\n' >adapter && chmod +x adapter; }
    decoder='    if python == 309:
        for width, delta in zip(table[::2], table[1::2]):
            offset -= width
            first_line += (delta ^ 128) - 128 if offset >= 0 else 0
        return str(first_line)'
    ;;
esac
command -v "$tool" >/dev/null || {
  echo "skipped: there is no $tool"
  exit 77
}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
set -x

[[ $(wc -l <"$templates/$file") -lt 40 ]]
cp "$templates/$file" .
build
status=0
"$plumbline" conform --timeout 20 -- ./adapter >report || status=$?
[[ $status -eq 1 ]]
grep 'supports no version' report

echo "$decoder" >decoder
sed -i '/YOUR DECODER HERE/r decoder' "$file"
build
[[ $(printf 'hello\n3.9 7 - 0 2\n3.12 1 8000 0 2\n' | ./adapter) == $'unsupported\n7 7\nunsupported' ]]
"$plumbline" conform --timeout 20 --versions 3.9 --trusts-tables -- ./adapter
