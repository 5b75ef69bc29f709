# The sampler of CPython 3.15, with a pause for each sample.
# version "${PYTHON:-python3}" --version
"${PYTHON:-python3}" -m profiling.sampling run --blocking --collapsed -o profile main.py
