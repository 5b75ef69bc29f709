// Judges an unwinder's answer about one state of a recorded program.
#ifndef TARGETS_UNWIND_JUDGE_H_
#define TARGETS_UNWIND_JUDGE_H_

#include "targets/conformance/suite.h"
#include "targets/unwind/planted/bugs.h"

namespace plumbline::targets::unwind {

inline constexpr const char* kNoRedZone = "--no-red-zone";
inline constexpr const char* kFramePointers = "--frame-pointers";
inline constexpr const char* kStopsAtSignals = "--stops-at-signal-frames";

/// Nothing for a refusal. Throws InputError if it breaks the protocol.
std::optional<Answer> ParseReply(std::string_view reply);
std::string ReplyOf(const Answer& answer);

class Judge {
 public:
  /// Compares each level's row with the truth. Both must outlive it.
  Judge(model::Tables& tables, const model::State& state);

  [[nodiscard]] Verdict Check(std::string_view reply, const Declared&) const;
  [[nodiscard]] bool IsWaived(const Declared& declared) const;
  /// Both are the same in each recording of one build on one system.
  [[nodiscard]] std::string Identity() const;
  [[nodiscard]] std::string MeaningOf(std::string_view reply) const;
  /// The two stacks, and the row at which they part.
  [[nodiscard]] std::vector<Fact> Facts(std::string_view reply) const;

  /// Why any answer passes, if it does.
  std::string excuse;

 private:
  [[nodiscard]] bool IsInterrupted(size_t level) const;
  [[nodiscard]] uint64_t InstructionOf(size_t level) const;
  [[nodiscard]] bool NeedsRedZone() const;
  [[nodiscard]] std::string_view OddityOf(size_t level) const;
  [[nodiscard]] std::string_view TraitOf(size_t level) const;
  [[nodiscard]] std::string Listed(const model::Addresses& addresses) const;

  model::Tables& tables_;
  const model::State& state_;
  model::Addresses destination_;  // It passes too, where the rows lead to it.
};

}  // namespace plumbline::targets::unwind

#endif  // TARGETS_UNWIND_JUDGE_H_
