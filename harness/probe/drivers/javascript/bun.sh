# Bun's --cpu-prof.
# needs bun
DO_NOT_TRACK=1 bun --no-install --cpu-prof --cpu-prof-name=profile main.js
