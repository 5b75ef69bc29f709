# perf's own unwinding of the samples in perf.data.
# needs perf
# addresses offsets
perf script -i perf.data -F comm,tid,ip,dso --no-inline >profile
