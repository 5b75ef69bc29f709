# From 2.7: a function whose line table has over 4,096 bytes.
source = "def function(x):\n" + "    x = x + 1\n" * 2100 + "    park()\n"
eval(compile(source, "large.py", "exec"))
function(0)
