#ifndef TARGETS_LINETABLE_PROTOCOL_H_
#define TARGETS_LINETABLE_PROTOCOL_H_

#include <set>
#include <string>
#include <vector>

#include "targets/engine/protocol.h"
#include "targets/linetable/conventions.h"

namespace plumbline::targets::linetable {

/// "PYTHON FIRST_LINE TABLE OFFSET...", and one answer per offset.
class TableProtocol : public Protocol {
 public:
  void Declare(Arguments& arguments) override;
  [[nodiscard]] std::string Runtime() const override { return "Python"; }
  [[nodiscard]] std::string VariantName(std::string_view text) const override;
  [[nodiscard]] std::vector<Variant> Variants() const override;
  [[nodiscard]] std::vector<QuestionPtr> Questions(
      const Variant& variant, const std::string& root,
      uint64_t seed) const override;
  void AddRegression(const Variant& variant, const JsonView& file,
                     Source source,
                     std::vector<QuestionPtr>& questions) const override;
  /// Defined in diagnosis.cc.
  [[nodiscard]] Diagnosis Diagnose(
      const std::vector<Exchange>& exchanges) const override;
  [[nodiscard]] std::vector<PlantedBug> Faults() const override;
  [[nodiscard]] Server Serve(
      const std::vector<std::string>& faults) const override;

 protected:
  Conventions conventions_;
  std::set<int> more_pythons_;  ///< Get a row whatever the conventions say.
};

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_PROTOCOL_H_
