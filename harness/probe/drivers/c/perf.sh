# perf with frame pointers.
# needs perf cc
# also cpp rust go
# clock cpu 199 Hz
perf record -q -N -o perf.data -e cpu-clock:u -F 199 -g ./program
perf script -i perf.data -F comm,tid,ip,sym,srcline --inline >profile
