// A case that shrinks by the fuzzer's bytes that it was made from.
#ifndef TARGETS_ENGINE_INPUT_CASE_H_
#define TARGETS_ENGINE_INPUT_CASE_H_

#include "targets/engine/subject.h"

namespace plumbline::targets {

class InputCase final : public Case {
 public:
  InputCase(const Target& target, std::string bytes)
      : target_(target), bytes_(std::move(bytes)) {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] CasePtr Decoded() const {
    return target_.decode(AsBytes(bytes_));
  }

  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    return Decoded()->Check(planted);
  }
  [[nodiscard]] std::string Describe() const override {
    return Decoded()->Describe();
  }
  [[nodiscard]] Json ToRegression() const override;
  /// None is empty, as AFL++'s driver would pass that over.
  [[nodiscard]] std::vector<Reduction> Reductions() const override;

 private:
  const Target& target_;
  std::string bytes_;
};

/// The shipped seeds of those targets. `root` holds corpus/.
std::vector<CasePtr> SeedCases(const std::string& root,
                               const std::vector<std::string>& targets);

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_INPUT_CASE_H_
