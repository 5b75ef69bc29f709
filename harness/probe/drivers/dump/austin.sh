# Austin's --where.
# needs python3
# refusal is not a python
# refusal unsupported python
# doubt :INVALID:
# convert python3 -IS to_json.py austin
"$PROFILER" --where "$PID"
