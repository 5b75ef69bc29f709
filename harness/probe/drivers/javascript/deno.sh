# Deno's --cpu-prof.
# needs deno
DENO_NO_UPDATE_CHECK=1 deno run --cpu-prof --cpu-prof-name=profile main.js
