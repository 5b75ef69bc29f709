// Which of a check's costly laws to run. A fuzzer tries more inputs if each one
// pays for only some; everything else runs them all.
#ifndef TARGETS_ENGINE_LAWS_H_
#define TARGETS_ENGINE_LAWS_H_

#include <optional>

#include "oracles/choices.h"
#include "support/text.h"
#include "targets/engine/finding.h"

namespace plumbline::targets {

class Laws {
 public:
  /// All of them.
  Laws() = default;

  /// Those that the input chooses, by its size and its two ends. An engine
  /// that changes the bytes in between then sees only what they do.
  explicit Laws(ByteView input)
      : random_(input.empty()
                    ? 0
                    : input.size() << 16 | input.front() << 8 | input.back()) {}

  /// Whether to run a law that one input in `count` pays for.
  bool OneIn(size_t count) { return !random_ || random_->Below(count) == 0; }

  /// The first finding of `law(0)` to `law(count - 1)`, or that of one of them.
  Verdict OneOf(size_t count, const auto& law) {
    if (random_ && count > 0) return law(random_->Below(count));
    for (size_t i = 0; i < count; ++i) {
      if (Verdict finding = law(i); IsNews(finding)) return finding;
    }
    return std::nullopt;
  }

  /// The first finding of both, or that of `rare` for one input in `count` and
  /// that of `usual` for the others.
  Verdict Either(const auto& usual, size_t count, const auto& rare) {
    if (random_) return OneIn(count) ? rare() : usual();
    const Verdict finding = usual();
    return IsNews(finding) ? finding : rare();
  }

 private:
  // Or a replay would miss what the fuzzer found with a later law.
  static bool IsNews(const Verdict& finding) {
    return finding && !IsPassedOver(finding->cause);
  }

  std::optional<oracle::Random> random_;
};

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_LAWS_H_
