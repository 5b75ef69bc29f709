// Compiled once per fuzzer. A fuzzer knows its target from this, whatever
// other name fuzzing services may give its file.
namespace plumbline::targets {

const char* FuzzTargetName() { return PLUMBLINE_FUZZ_TARGET; }

}  // namespace plumbline::targets
