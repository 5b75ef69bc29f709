# Ruby's own account of its stack, in a signal handler.
# needs ruby
# version ruby -e "puts RUBY_VERSION"
# tolerance 0%
ruby - >profile <<'END'
stacks = []
trap(:USR1) { stacks << caller_locations.reverse.map { |at| "#{at.label} - #{at.path}:#{at.lineno}" }.join(";") + " 1" }
parent = Process.pid
clock = fork { loop { sleep 0.0005; Process.kill(:USR1, parent) } }
load "./main.rb"
Process.kill(:KILL, clock)
puts stacks.dup
END
