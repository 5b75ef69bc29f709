# JDK Flight Recorder, with the JVM's defaults.
# needs jfr java javac
# version javac -version
# clock cpu 500 Hz
echo '<configuration version="2.0"><event name="jdk.ExecutionSample"><setting name="enabled">true</setting>
  <setting name="period">2 ms</setting></event></configuration>' >samples.jfc
java -XX:StartFlightRecording=filename=recording.jfr,settings=./samples.jfc -cp . Main
jfr print --json --stack-depth 64 recording.jfr >profile
