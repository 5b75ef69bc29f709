# shellcheck shell=sh
# py-spy record, which pauses the program for each sample.
# needs py-spy
# version py-spy --version
py-spy record --rate 500 --format raw --output profile -- "${PYTHON:-python3}" main.py
