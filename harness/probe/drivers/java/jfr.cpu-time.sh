# The CPU-time sampler of JDK 25's Flight Recorder.
# needs jfr java javac
# version jfr metadata | grep -q CPUTimeSample && javac -version
# clock cpu 250 Hz
jfr metadata | grep -q CPUTimeSample || { echo 'it needs JDK 25' >&2; exit 1; }
echo '<configuration version="2.0"><event name="jdk.CPUTimeSample"><setting name="enabled">true</setting>
  <setting name="throttle">4ms</setting><setting name="stackTrace">true</setting></event></configuration>' >samples.jfc
java -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints \
  -XX:StartFlightRecording=filename=recording.jfr,settings=./samples.jfc -cp . Main
jfr print --json --stack-depth 64 recording.jfr >profile
