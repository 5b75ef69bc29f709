# shellcheck shell=sh
# py-spy record, with no pause.
# needs py-spy
# version py-spy --version
# accuracy inexact
py-spy record --nonblocking --rate 500 --format speedscope --output profile -- "${PYTHON:-python3}" main.py
