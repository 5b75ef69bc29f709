# Node's --cpu-prof.
# needs node
node --cpu-prof --cpu-prof-name=profile main.js
