#ifndef TARGETS_LINETABLE_PROTOCOL_H_
#define TARGETS_LINETABLE_PROTOCOL_H_

#include <optional>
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
  [[nodiscard]] std::vector<Variant> Variants() const override {
    return VariantsWith({});
  }
  [[nodiscard]] std::vector<QuestionPtr> Questions(
      const Variant& variant, const std::string& root,
      uint64_t seed) const override;
  [[nodiscard]] Diagnosis Diagnose(
      const std::vector<Exchange>& exchanges) const override;
  [[nodiscard]] std::vector<PlantedBug> Faults() const override;
  [[nodiscard]] Server Serve(
      const std::vector<std::string>& faults) const override;

 protected:
  [[nodiscard]] std::vector<Variant> VariantsWith(
      const std::vector<int>& more) const;
  [[nodiscard]] const Conventions& conventions() const { return conventions_; }

 private:
  Conventions conventions_;
};

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_PROTOCOL_H_
