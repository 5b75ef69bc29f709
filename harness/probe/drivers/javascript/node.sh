# shellcheck shell=sh
# Node's --cpu-prof.
# needs node
# version node --version
node --cpu-prof --cpu-prof-name=profile main.js
