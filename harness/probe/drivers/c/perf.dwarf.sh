# perf, unwinding by DWARF.
# needs perf cc
# also cpp rust
# clock cpu 999 Hz
perf record -q -N -o perf.data -e cpu-clock:u -F 999 --call-graph dwarf,2048 ./program
perf script -i perf.data -F comm,tid,ip,sym,srcline --inline >profile
