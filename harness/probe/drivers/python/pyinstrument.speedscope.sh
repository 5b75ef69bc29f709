# pyinstrument's speedscope output, with nothing hidden or pruned.
# needs pyinstrument
pyinstrument --show-all --renderer speedscope --outfile profile main.py
