// How a fuzzer's bytes become a request. Stored corpora depend on this.
#ifndef TARGETS_LINETABLE_FUZZ_INPUT_H_
#define TARGETS_LINETABLE_FUZZ_INPUT_H_

#include "oracles/linetable/generator.h"
#include "targets/engine/subject.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

struct FuzzInput {
  Request request;
  Model model;
  /// What the encoder was told to write, if the table is its work, unharmed.
  std::vector<oracle::linetable::Run> runs;
};

/// One byte for the first line, then the table itself.
FuzzInput ReadRawInput(int python, ByteView input);

/// The generator's header and records.
FuzzInput ReadStructuredInput(int python, ByteView input);
inline constexpr RecordLayout kStructuredLayout{oracle::linetable::kHeaderSize,
                                                oracle::linetable::kRecordSize};

/// The kit's input: a byte for the version, a byte for raw or structured, then
/// one of the above. It asks only what a profiler's call site would.
FuzzInput ReadKitInput(ByteView input);
inline constexpr RecordLayout kKitLayout{2 + kStructuredLayout.header_size,
                                         kStructuredLayout.record_size};
inline constexpr const char* kKitTarget = "linetable_kit";

/// Checks that the model reads back what the encoder was told to write.
Verdict CheckRoundTrip(const FuzzInput& input);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_FUZZ_INPUT_H_
