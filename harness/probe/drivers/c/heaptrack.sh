# heaptrack's folded output.
# needs heaptrack heaptrack_print cc
# accuracy exact
heaptrack -o allocations ./program
heaptrack_print -f allocations.* -F profile --flamegraph-cost-type allocations
