# Austin, which never pauses the program.
# needs austin
# tolerance 10%
# clock wall 1000 Hz
# alone "${PYTHON:-python3}" main.py
# With no syslog it logs to the console, and stalls until that is read.
export AUSTIN_NO_LOGGING=1
record() { austin --interval 1000 --output profile "${PYTHON:-python3}" main.py; }
# Now and then it takes its starting child for no Python, and exits with 32.
record || [ $? != 32 ] || record
