# The sampler of CPython 3.15, with a pause for each sample of stacks. Its time is judged with none, which is its default.
# version "${PYTHON:-python3}" -c 'import profiling.sampling, sys; print(sys.version)'
# clock wall 1000 Hz
# alone "${PYTHON:-python3}" main.py
"${PYTHON:-python3}" -m profiling.sampling run "$([ "$CHECK" = time ] && echo --all-threads || echo --blocking)" --collapsed -o profile main.py
