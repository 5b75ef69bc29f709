# pyinstrument's tree of calls, in the interpreter that it is installed in.
# needs pyinstrument python3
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
