# @datadog/pprof. $NODE_PATH must lead to it.
# needs node
# version node -p 'require("@datadog/pprof/package.json").version'
# clock wall 1000 Hz
node -e 'const pprof = require("@datadog/pprof");
pprof.time.start({intervalMicros: 1000});
require("./main.js");
require("fs").writeFileSync("profile", pprof.encodeSync(pprof.time.stop()));'
