# memray, in the interpreter that it is installed in.
# needs memray
# measures allocations
# measures bytes
# tolerance 0%
# alone PATH=$(dirname "$(realpath "$(command -v memray)")"):$PATH python3 main.py
memray run --quiet --force --output allocations main.py
PATH=$(dirname "$(realpath "$(command -v memray)")"):$PATH
python3 - "$CHECK" >profile <<'END'
import memray, sys
for record in memray.FileReader("allocations").get_allocation_records():
    if record.size and record.allocator != memray.AllocatorType.MUNMAP:
        print(*(f"{f} ({file}:{line})" for f, file, line in record.stack_trace()[::-1]), f"- {record.size if sys.argv[1] == 'heap' else 1}", sep=";")
END
