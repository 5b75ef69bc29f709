#ifndef TARGETS_LINETABLE_TABLE_CASE_H_
#define TARGETS_LINETABLE_TABLE_CASE_H_

#include <utility>

#include "targets/engine/subject.h"
#include "targets/linetable/fuzz_input.h"
#include "targets/linetable/recorded.h"

namespace plumbline::targets::linetable {

/// A table, and the offsets to look up in it.
class TableCase : public Case {
 public:
  /// `expected`, if given, has one recorded answer per offset.
  explicit TableCase(FuzzInput input, std::vector<Answer> expected = {})
      : input_(std::make_shared<FuzzInput>(std::move(input))),
        expected_(std::move(expected)) {}
  explicit TableCase(const Request& request,
                     std::shared_ptr<const Origin> from = nullptr)
      : origin(std::move(from)),
        input_(std::make_shared<FuzzInput>(
            FuzzInput{request, request.ReadModel()})) {}

  static std::unique_ptr<Case> FromRegression(const JsonView& file);

  [[nodiscard]] const Request& request() const { return input_->request; }
  [[nodiscard]] const std::shared_ptr<const FuzzInput>& input() const {
    return input_;
  }

  [[nodiscard]] Verdict Check(std::string_view planted) const override;
  [[nodiscard]] std::string Describe() const override;
  [[nodiscard]] Json ToRegression() const override;
  [[nodiscard]] std::vector<Reduction> Reductions() const override;

  std::shared_ptr<const Origin> origin;  ///< Null for a generated table.

 private:
  std::shared_ptr<const FuzzInput> input_;
  std::vector<Answer> expected_;
};

/// One plain entry over and over. `size` is even.
Bytes PlainTable(int python, size_t size);
bool IsLongAndPlain(const Request& request);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_TABLE_CASE_H_
