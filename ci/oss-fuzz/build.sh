#!/usr/bin/env bash
# Part of Plumbline, under the Apache License 2.0: http://www.apache.org/licenses/LICENSE-2.0
#
# OSS-Fuzz's and ClusterFuzzLite's build step. They supply the compiler, the
# sanitizer and the engine, in $CC, $CXX, $CFLAGS, $CXXFLAGS and
# $LIB_FUZZING_ENGINE. Only $OUT ships.
set -euo pipefail
cd "$SRC/plumbline"

programs=$WORK/build/libexec/plumbline
cmake -S . -B "$WORK/build" -G Ninja -DCMAKE_BUILD_TYPE=None -DPLUMBLINE_BUILD=fuzzers \
  -DPLUMBLINE_FUZZ_ENGINE=external -DPLUMBLINE_INSTALL=OFF -DZLIB_USE_STATIC_LIBS=ON \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
cmake --build "$WORK/build" --target plumbline_fuzzers plumbline_replay -- -k 0

"$programs/replay" --list | while read -r subject name max_len; do
  cp "$programs/$name" "corpus/$subject/dictionaries/$name.dict" "$OUT/"
  zip -qj "$OUT/${name}_seed_corpus.zip" "corpus/$subject/seeds/$name"/*
  printf '[libfuzzer]\nmax_len = %s\n' "$max_len" >"$OUT/$name.options"
done
