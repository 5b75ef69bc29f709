#ifndef TARGETS_INLINING_STACKS_CASE_H_
#define TARGETS_INLINING_STACKS_CASE_H_

#include <optional>
#include <utility>

#include "targets/engine/subject.h"
#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

/// Symbols, and the stacks to compress.
class StacksCase : public Case {
 public:
  /// `expected` was recorded, and has no start lines.
  explicit StacksCase(Input input, std::optional<Profile> expected = {})
      : input_(std::move(input)), expected_(std::move(expected)) {}

  static StacksCase FromRegression(const JsonView& file);

  [[nodiscard]] const Input& input() const { return input_; }

  [[nodiscard]] Verdict Check(std::string_view planted) const override;
  [[nodiscard]] std::string Describe() const override;
  [[nodiscard]] Json ToRegression() const override;

 private:
  Input input_;
  std::optional<Profile> expected_;
};

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_STACKS_CASE_H_
