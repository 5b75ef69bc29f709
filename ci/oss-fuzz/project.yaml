# Part of Plumbline, under the Apache License 2.0: http://www.apache.org/licenses/LICENSE-2.0
#
# Before submitting, add homepage, main_repo and primary_contact, which belong
# to whoever hosts the repository.
base_os_version: ubuntu-24-04
language: c++
fuzzing_engines:
  - libfuzzer
  - afl
# MemorySanitizer would need instrumented builds of zlib and libelf.
sanitizers:
  - address
  - undefined
