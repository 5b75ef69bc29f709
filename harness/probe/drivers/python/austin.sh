# shellcheck shell=sh
# Austin, which never pauses the program.
# needs austin
# version austin --version
# accuracy inexact
austin --interval 1000 --output profile "${PYTHON:-python3}" main.py
