# stackprof, with each sample's stack.
# needs ruby
# version ruby -r stackprof -e "puts StackProf::VERSION"
# clock cpu 1000 Hz
ruby -r json -r stackprof -e 'File.write("profile",
  JSON.generate(StackProf.run(mode: :cpu, raw: true) { load "./main.rb" }))'
