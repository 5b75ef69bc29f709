# Deno's --cpu-prof.
# needs deno
# clock wall 1000 Hz
# alone DENO_NO_UPDATE_CHECK=1 deno run --allow-write=ledger.json main.js
DENO_NO_UPDATE_CHECK=1 deno run --allow-write=ledger.json --cpu-prof --cpu-prof-name=profile main.js
