# heaptrack's folded output. Before 1.5, it opens its window wherever Qt can start.
# needs heaptrack heaptrack_print cc
# also cpp
# measures allocations
# measures bytes
# tolerance 0%
DISPLAY='' WAYLAND_DISPLAY='' QT_QPA_PLATFORM=xcb heaptrack -o allocations ./program || true
heaptrack_print -f allocations.* -F profile --flamegraph-cost-type "$([ "$CHECK" = heap ] && echo leaked || echo allocations)"
