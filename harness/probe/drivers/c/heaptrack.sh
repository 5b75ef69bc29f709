# heaptrack's folded output. Before 1.5, it opens its window wherever Qt can start.
# needs heaptrack heaptrack_print cc
# also cpp
# measures allocations
# tolerance 0%
DISPLAY='' WAYLAND_DISPLAY='' QT_QPA_PLATFORM=xcb heaptrack -o allocations ./program || true
heaptrack_print -f allocations.* -F profile --flamegraph-cost-type allocations
