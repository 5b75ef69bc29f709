# Our own command. If it cannot merge native frames, it prints them apart and exits with 1.
# refusal is not supported
"$PROFILER" stacks --json --pid "$PID" ${NATIVE:+--native} ${UNPAUSED:+--nonblocking} || [ $? = "${NATIVE:+1}" ]
