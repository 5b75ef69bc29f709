# JDK Flight Recorder, with the JVM's defaults.
# needs jfr java javac
# version javac -version
java -XX:StartFlightRecording=filename=recording.jfr,settings=profile,jdk.ExecutionSample#period=2ms -cp . Main
jfr print --json --stack-depth 64 --events jdk.ExecutionSample recording.jfr >profile
