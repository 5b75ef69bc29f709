# Austin's --where.
# needs python3
# refusal is not a python
# refusal unsupported python
# doubt :INVALID:
# convert python3 -IS to_json.py austin
# With no syslog it logs to the console, and stalls until that is read.
AUSTIN_NO_LOGGING=1 "$PROFILER" --where "$PID"
