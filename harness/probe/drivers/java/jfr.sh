# JDK Flight Recorder, with positions between safepoints.
# needs jfr java javac
# version javac -version
java -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints \
  -XX:StartFlightRecording=filename=recording.jfr,settings=profile,jdk.ExecutionSample#period=2ms -cp . Main
jfr print --json --stack-depth 64 --events jdk.ExecutionSample recording.jfr >profile
