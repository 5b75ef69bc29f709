# Austin, which never pauses the program.
# needs austin
# accuracy inexact
austin --interval 1000 --output profile "${PYTHON:-python3}" main.py
