#ifndef TARGETS_PCLNTAB_BINARY_CASE_H_
#define TARGETS_PCLNTAB_BINARY_CASE_H_

#include "targets/engine/subject.h"
#include "targets/pclntab/check.h"

namespace plumbline::targets::pclntab {

/// An ELF file, and the answers at some addresses.
class BinaryCase final : public Case {
 public:
  /// `stated` means that the answers are not the model's, which must agree.
  /// `whole` means that it is as its linker left it, and is to stay so.
  BinaryCase(ByteView file, Answers wanted, bool stated, bool whole = false)
      : file_(file.begin(), file.end()),
        wanted_(std::move(wanted)),
        stated_(stated),
        whole_(whole) {}

  static std::unique_ptr<Case> Load(const JsonView& regression);
  static Answers AnswersIn(const JsonView& regression);

  [[nodiscard]] Verdict Check(std::string_view planted) const override;
  [[nodiscard]] std::string Describe() const override;
  [[nodiscard]] Json ToRegression() const override;

  /// Zeroes the bytes that the model's answers do not depend on. A stored case
  /// leaves zeros out, so this makes a small one of a real binary.
  [[nodiscard]] std::vector<Reduction> Reductions() const override;

  [[nodiscard]] const Bytes& file() const { return file_; }
  [[nodiscard]] const Answers& wanted() const { return wanted_; }
  [[nodiscard]] bool stated() const { return stated_; }
  [[nodiscard]] bool whole() const { return whole_; }

 private:
  Bytes file_;  // Of the exact size, so that ASan sees an overread.
  Answers wanted_;
  bool stated_;
  bool whole_;
};

}  // namespace plumbline::targets::pclntab

#endif  // TARGETS_PCLNTAB_BINARY_CASE_H_
