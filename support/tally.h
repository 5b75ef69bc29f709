// The one place where counts become a verdict and an exit status.
#ifndef SUPPORT_TALLY_H_
#define SUPPORT_TALLY_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "support/format.h"
#include "support/terminal.h"

namespace plumbline {

inline constexpr int kAllWell = 0;
inline constexpr int kFinding = 1;
inline constexpr int kCouldNotRun = 2;

struct Tally {
  uint64_t passed = 0;
  uint64_t failed = 0;
  uint64_t skipped =
      0;  ///< Left out on purpose, or for want of an optional tool.
  uint64_t not_run = 0;  ///< Asked for, but it could not be tried.

  /// A finding stands whatever else happened. A pass needs everything to have
  /// run, and something to have passed.
  [[nodiscard]] int ExitStatus() const {
    if (failed > 0) return kFinding;
    return not_run == 0 && passed > 0 ? kAllWell : kCouldNotRun;
  }
  [[nodiscard]] bool ok() const { return ExitStatus() == kAllWell; }

  /// "3 passed, 0 failed, 1 skipped".
  [[nodiscard]] std::string Counts() const {
    return Format("{} passed, {} failed, {} skipped", passed, failed, skipped);
  }

  /// A report's last line.
  [[nodiscard]] std::string Footer(std::string_view summary) const {
    const std::string verdict =
        ok() ? Paint(Colour::kGreen, "PASS")
             : Paint(Colour::kRed, failed > 0 ? "FAIL" : "NO VERDICT");
    return Format("{}: {}{}\n", verdict, summary,
                  not_run > 0 ? Format("; {} not run", not_run) : "");
  }
};

}  // namespace plumbline

#endif  // SUPPORT_TALLY_H_
