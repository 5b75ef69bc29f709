# py-spy dump.
# needs python3
# refusal unsupported version of python
# convert python3 -IS to_json.py py-spy
"$PROFILER" dump --json --pid "$PID" ${NATIVE:+--native} ${UNPAUSED:+--nonblocking}
