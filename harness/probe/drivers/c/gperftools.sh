# gperftools' CPU profiler. Its profile has only addresses.
# needs cc
# also cpp rust
# version true
CPUPROFILE=profile CPUPROFILE_FREQUENCY=1000 LD_PRELOAD=libprofiler.so.0 ./program
