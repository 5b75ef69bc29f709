# py-spy record, which pauses the program for each sample. Its time is judged at its default rate.
# needs py-spy
# clock wall 100 Hz
# omits sleep
# alone "${PYTHON:-python3}" main.py
py-spy record --rate "$([ "$CHECK" = time ] && echo 100 || echo 500)" --format raw --output profile -- "${PYTHON:-python3}" main.py
