# Node's --cpu-prof, with no inlining by the optimiser.
# needs node
node --no-turbo-inlining --cpu-prof --cpu-prof-interval=250 --cpu-prof-name=profile main.js
