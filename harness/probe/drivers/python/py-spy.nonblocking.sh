# py-spy record, with no pause.
# needs py-spy
# tolerance 10%
py-spy record --nonblocking --rate 500 --format speedscope --output profile -- "${PYTHON:-python3}" main.py
