# Node's --cpu-prof, or its --heap-prof.
# needs node
# clock wall 1000 Hz
# measures bytes
[ "$CHECK" = heap ] && exec node --heap-prof --heap-prof-interval=16384 --heap-prof-name=profile main.js
node --cpu-prof --cpu-prof-name=profile main.js
