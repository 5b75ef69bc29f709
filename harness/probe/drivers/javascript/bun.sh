# Bun's --cpu-prof.
# needs bun
# clock wall 1000 Hz
# alone DO_NOT_TRACK=1 bun --no-install main.js
DO_NOT_TRACK=1 bun --no-install --cpu-prof --cpu-prof-name=profile main.js
