# Austin, which never pauses the program.
# needs austin
# tolerance 10%
# clock wall 1000 Hz
# alone "${PYTHON:-python3}" main.py
austin --interval 1000 --output profile "${PYTHON:-python3}" main.py
