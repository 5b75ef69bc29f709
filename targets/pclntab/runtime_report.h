// What a Go program's own runtime said of its code: see oracles/pclntab/go/.
#ifndef TARGETS_PCLNTAB_RUNTIME_REPORT_H_
#define TARGETS_PCLNTAB_RUNTIME_REPORT_H_

#include "targets/pclntab/check.h"

namespace plumbline::targets::pclntab {

class RuntimeReport {
 public:
  /// Throws InputError unless `text` is a whole report.
  explicit RuntimeReport(std::string_view text);

  [[nodiscard]] Answer At(uint64_t address) const;

  /// Where each innermost frame starts, and then where the code ends.
  [[nodiscard]] const std::vector<uint64_t>& starts() const { return starts_; }

  /// Both ends of each run of the program's own code, and of some of the rest.
  [[nodiscard]] Answers Sample() const;

  struct Difference {
    uint64_t address;
    Finding finding;
  };

  /// Compares our decoder, with and without its index, at every address of the
  /// code and one on each side. The model is asked at some.
  [[nodiscard]] std::optional<Difference> FirstDifference(ByteView file) const;

 private:
  std::vector<uint64_t> starts_;
  std::vector<Frame> frames_;  // Each has its parent's mark as its address.
};

}  // namespace plumbline::targets::pclntab

#endif  // TARGETS_PCLNTAB_RUNTIME_REPORT_H_
