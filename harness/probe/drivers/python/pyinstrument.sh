# pyinstrument, in the interpreter that it is installed in. It would prune all our short
# calls, and it loses the program if a sample falls before that has started.
# needs pyinstrument
pyinstrument --interval 0.02 --render-option processor_options.filter_threshold=0 \
  --renderer speedscope --outfile profile main.py
