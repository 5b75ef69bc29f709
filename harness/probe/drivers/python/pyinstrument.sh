# pyinstrument's tree of calls, in the interpreter that it is installed in.
# needs pyinstrument python3
# clock wall 1000 Hz
# omits thread short_threads
# alone PATH=$(dirname "$(realpath "$(command -v pyinstrument)")"):$PATH python3 main.py
pyinstrument --interval 0.001 --show-all --renderer json --outfile tree.json main.py
python3 - >profile <<'END'
import json
def fold(node, stack):
    if node["function"] != "[self]":
        stack += "{function} ({file_path}:{line_no});".format(**node)
    print(stack, round(1000 * (node["time"] - sum(fold(each, stack) for each in node["children"]))))
    return node["time"]
fold(json.load(open("tree.json"))["root_frame"], "")
END
