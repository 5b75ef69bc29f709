#!/bin/sh
# An adapter that needs no compiler. Its decoder reads the tables of Python 3.9,
# and has a bug to find. Run: plumbline conform -- sh adapter.sh
while read -r request; do
  echo "$request" | awk '
    function digit(at) { return index("123456789abcdef", substr($3, at, 1)) }
    function byte(at) { return 16 * digit(2 * at + 1) + digit(2 * at + 2) }
    $1 != "3.9" { print "unsupported"; exit }
    $3 != "-" && length($3) % 4 != 0 { print "error"; exit }
    {
      for (i = 0; 4 * i + 4 <= length($3); ++i) {
        address[i] = address[i - 1] + byte(2 * i)
        step = byte(2 * i + 1) # BUG: from 128 on, it is step - 256.
        line[i] = line[i - 1] + step
      }
      for (word = 4; word <= NF; ++word) {
        for (k = 0; k < i && address[k] <= $word; ++k) {}
        printf "%.0f%s", $2 + line[k - 1], word < NF ? " " : "\n"
      }
    }'
done
