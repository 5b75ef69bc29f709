# Austin, which never pauses the program.
# needs austin
# tolerance 10%
austin --interval 1000 --output profile "${PYTHON:-python3}" main.py
