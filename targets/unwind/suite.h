// The questions about a program that is recorded on this machine. Recordings
// are of no use without the very binaries, so none is shipped or saved.
#ifndef TARGETS_UNWIND_SUITE_H_
#define TARGETS_UNWIND_SUITE_H_

#include "targets/unwind/judge.h"

namespace plumbline::targets::unwind {

struct Recording {
  explicit Recording(std::string maps) : tables(std::move(maps)) {}

  model::Tables tables;
  std::vector<model::State> states;
  /// For an example. It also keeps the files that the example needs.
  std::function<std::string(uint64_t address)> disassemble;
};

/// By compiler. Null if that is not installed.
using Recorder =
    std::function<std::shared_ptr<Recording>(const std::string& compiler)>;

/// It is given the same tables for all samples of one process.
using Implementation = std::function<Answer(
    const std::shared_ptr<model::Tables>&, const model::Sample&)>;

Suite MakeSuite(const Recorder& record, const Implementation& ours);

/// Throws InputError.
model::Sample SampleOf(const Request& request);

}  // namespace plumbline::targets::unwind

#endif  // TARGETS_UNWIND_SUITE_H_
