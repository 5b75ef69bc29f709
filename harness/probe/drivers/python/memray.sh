# memray, in the interpreter that it is installed in.
# needs memray
# measures allocations
# tolerance 0%
memray run --quiet --force --output allocations main.py
PATH=$(dirname "$(realpath "$(command -v memray)")"):$PATH
python3 - >profile <<'END'
import memray
for record in memray.FileReader("allocations").get_allocation_records():
    if record.size:
        print(*(f"{f} ({file}:{line})" for f, file, line in record.stack_trace()[::-1]), "- 1", sep=";")
END
