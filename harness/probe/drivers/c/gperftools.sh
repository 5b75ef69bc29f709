# gperftools' CPU profiler. Its profile has only addresses.
# needs cc
# also cpp rust
# version [ -z "$(LD_PRELOAD=libprofiler.so.0 env true 2>&1)" ]
# clock cpu 1000 Hz
CPUPROFILE=profile CPUPROFILE_FREQUENCY=1000 LD_PRELOAD=libprofiler.so.0 ./program
