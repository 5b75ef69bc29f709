// Compiled once per fuzzer. A fuzzer knows its target from this, not from its
// file's name, which fuzzing services may change.
namespace plumbline::targets {

const char* FuzzTargetName() { return PLUMBLINE_FUZZ_TARGET; }

}  // namespace plumbline::targets
