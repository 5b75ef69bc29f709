// One question that `conform` asks about a line table.
#ifndef TARGETS_LINETABLE_QUESTIONS_H_
#define TARGETS_LINETABLE_QUESTIONS_H_

#include <memory>
#include <string>
#include <vector>

#include "targets/engine/protocol.h"
#include "targets/linetable/check.h"
#include "targets/linetable/recorded.h"

namespace plumbline::targets::linetable {

/// A request whose offsets are all of one topic.
class TableQuestion : public Question {
 public:
  /// `model` is that of the request, which has at least one offset.
  TableQuestion(Request asked, const Model& model, const Conventions& declared,
                std::shared_ptr<const Origin> from = nullptr);

  [[nodiscard]] Verdict Check(std::string_view planted) const override;
  [[nodiscard]] std::string Describe() const override;
  [[nodiscard]] Json ToRegression() const override;
  [[nodiscard]] std::vector<Reduction> Reductions() const override;

  [[nodiscard]] std::string Line() const override { return ToText(request); }
  [[nodiscard]] std::string ShellWords() const override;
  [[nodiscard]] Fact Summary() const override;
  [[nodiscard]] bool IsRight(std::string_view reply) const override;

  [[nodiscard]] std::vector<Mismatch> Mismatches(std::string_view reply) const;
  /// Whether it asks what a profiler would of a sound table.
  [[nodiscard]] bool IsOrdinary() const { return topic.id == "valid"; }
  /// Whether its table is one plain entry over and over.
  [[nodiscard]] bool IsPlain() const;

  Request request;
  const Conventions& conventions;
  std::shared_ptr<const Origin> origin;  ///< Null for a generated table.
};

/// One plain entry over and over. `size` is even.
Bytes PlainTable(int python, size_t size);

/// Adds a question for each topic of the request's offsets and the telling
/// ones.
void AddQuestions(Request request, const std::shared_ptr<const Origin>& origin,
                  const Conventions& conventions, Source source,
                  std::vector<QuestionPtr>& questions);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_QUESTIONS_H_
