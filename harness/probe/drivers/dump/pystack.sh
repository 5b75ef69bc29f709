# pystack remote.
# needs python3
# refusal unsupported python version
# convert python3 -IS to_json.py pystack
"$PROFILER" --no-color remote "$PID" ${NATIVE:+--native} ${UNPAUSED:+--no-block}
