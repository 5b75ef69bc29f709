# shellcheck shell=sh
# pyinstrument with nothing hidden or pruned.
# needs pyinstrument
# version pyinstrument --version
pyinstrument --show-all --renderer speedscope --outfile profile main.py
