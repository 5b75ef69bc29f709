// plumbline::frames, as the checks see it.
#ifndef TARGETS_FRAMES_OURS_H_
#define TARGETS_FRAMES_OURS_H_

#include <functional>
#include <memory>

#include "oracles/frames/stacks.h"
#include "plumbline/frames.h"
#include "targets/engine/subject.h"

namespace plumbline::targets::frames {

namespace decoder = ::plumbline::frames;
namespace model = ::plumbline::oracle::frames;

using decoder::Frame;
using decoder::Limits;
using decoder::MergedFrame;
using decoder::Options;
using decoder::Runtime;
using decoder::Thread;

/// Fills all of `out` from the process's memory, or returns false.
using ReadMemory =
    std::function<bool(uint64_t address, std::span<uint8_t> out)>;

/// `source` has a Read of that form, and must outlive the result.
ReadMemory ReaderOf(auto& source) {
  return [&source](uint64_t address, std::span<uint8_t> out) {
    return source.Read(address, out);
  };
}

/// Its names last until its sampler is called again.
struct Sample : decoder::Sample {
  std::shared_ptr<const void> owner_of_names;
};

/// Takes a sample with each call, and may keep what it learns between calls.
using Sampler = std::function<Sample(const ReadMemory&)>;

using MergedStack = std::optional<std::vector<MergedFrame>>;

class CallbackMemory final : public decoder::Memory {
 public:
  explicit CallbackMemory(const ReadMemory& read) : read_(read) {}
  bool Read(uint64_t address, std::span<uint8_t> out) override {
    return read_(address, out);
  }

 private:
  const ReadMemory& read_;
};

model::Place PlaceOf(const decoder::Frame& frame);

/// What a sampler of ours is made from.
struct Parts {
  decoder::Layout layout;
  Options options;
  uint64_t runtime = 0;
  /// They see each thread of each sample.
  std::vector<std::function<void(decoder::Thread&, const ReadMemory&)>> steps;
  /// If set, it changes what is to be merged.
  void (*before_merge)(std::vector<std::string_view>& native,
                       decoder::Thread&) = nullptr;
};

class Ours {
 public:
  /// `spoil` is where a planted bug goes wrong, once for each sampler.
  explicit Ours(std::function<void(Parts&)> spoil = nullptr)
      : spoil_(std::move(spoil)) {}

  /// Attaches to a process. `read` lasts only for this call. Throws InputError
  /// to refuse the build.
  [[nodiscard]] Sampler Start(const Runtime& runtime, const ReadMemory& read,
                              const Options& options) const;
  /// Puts the thread's frames in place of the evaluation frames among `native`
  /// (function names, leaf first). Gives nothing if the stacks do not match.
  [[nodiscard]] MergedStack Merge(std::span<const std::string> native,
                                  Thread thread) const;

 private:
  std::function<void(Parts&)> spoil_;
};

const std::vector<PlantedBug>& PlantedBugs();
const std::vector<PlantedBug>& Habits();

/// Ours, with those bugs.
Ours WalkerWith(const Planting& planted);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_OURS_H_
