#!/bin/sh
# An adapter for `plumbline conform --subject pprof`, on `go tool pprof`.
pprof=$(go tool -n pprof) || exit
while read -r word folder; do
  if [ "$word" != merge ]; then
    echo unsupported
  # YOUR MERGER HERE. It must keep off standard input and output.
  elif "$pprof" -proto -symbolize=none -output="$folder/out.pb.gz" "$folder"/in-*.pb.gz </dev/null >&2; then
    echo ok
  else
    echo error
  fi
done
