# py-spy record, with no pause.
# needs py-spy
# tolerance 10%
# clock wall 500 Hz
# omits sleep
# alone "${PYTHON:-python3}" main.py
py-spy record --nonblocking --rate 500 --format speedscope --output profile -- "${PYTHON:-python3}" main.py
