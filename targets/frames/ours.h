// plumbline::frames, as the checks see it.
#ifndef TARGETS_FRAMES_OURS_H_
#define TARGETS_FRAMES_OURS_H_

#include "targets/frames/implementation.h"

namespace plumbline::targets::frames {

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
                                  const Thread& thread) const;

 private:
  std::function<void(Parts&)> spoil_;
};

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_OURS_H_
