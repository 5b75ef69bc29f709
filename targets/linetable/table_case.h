#ifndef TARGETS_LINETABLE_TABLE_CASE_H_
#define TARGETS_LINETABLE_TABLE_CASE_H_

#include <utility>

#include "targets/engine/subject.h"
#include "targets/linetable/fuzz_input.h"

namespace plumbline::targets::linetable {

/// A table, and the offsets to look up in it.
class TableCase : public Case {
 public:
  /// `expected`, if given, has one recorded answer per offset.
  explicit TableCase(FuzzInput input, std::vector<Answer> expected = {})
      : input_(std::move(input)), expected_(std::move(expected)) {}

  static TableCase FromRegression(const JsonView& file);

  [[nodiscard]] const Request& request() const { return input_.request; }

  [[nodiscard]] Verdict Check(std::string_view planted) const override;
  [[nodiscard]] std::string Describe() const override;
  [[nodiscard]] Json ToRegression() const override;

 private:
  FuzzInput input_;
  std::vector<Answer> expected_;
};

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_TABLE_CASE_H_
