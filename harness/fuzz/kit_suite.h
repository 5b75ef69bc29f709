#ifndef HARNESS_FUZZ_KIT_SUITE_H_
#define HARNESS_FUZZ_KIT_SUITE_H_

#include "harness/conform/conform.h"
#include "harness/fuzz/fuzzer.h"

namespace plumbline::harness {

/// Runs `conform` on a user's fuzzer, which serves as its own adapter. Fuzzing
/// alone cannot tell a known wrong answer from a new one with its symptom.
Conformance AskSuite(const Fuzzer& fuzzer, const KnownFailures& known,
                     uint64_t seed);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_KIT_SUITE_H_
