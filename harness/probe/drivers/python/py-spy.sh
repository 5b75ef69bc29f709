# py-spy record, which pauses the program for each sample.
# needs py-spy
py-spy record --rate 500 --format raw --output profile -- "${PYTHON:-python3}" main.py
