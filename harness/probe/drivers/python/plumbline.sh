# Our own walker, with no pause. It becomes the program's parent, and so may read it.
# clock wall 1000 Hz
# alone "${PYTHON:-python3}" main.py
mkfifo started
"${PYTHON:-python3}" -c 'import runpy; print(flush=True); runpy.run_path("main.py")' >started &
read -r _ <started
exec "$PROFILER" stacks --pid $! --sample 1h >profile
