#!/usr/bin/env bash
exec "$SRC/plumbline/ci/oss-fuzz/build.sh"
