// Turns one failure of a group into what a maintainer needs to see.
#ifndef HARNESS_CONFORM_EXAMPLE_H_
#define HARNESS_CONFORM_EXAMPLE_H_

#include "harness/conform/adapter_client.h"
#include "harness/conform/conform.h"
#include "targets/conformance/diagnosis.h"

namespace plumbline::harness {

struct Example {
  targets::Question question;  ///< With one answer, unless it broke down.
  Reply reply;
  std::vector<const targets::Question*> history;  ///< To be asked before it.

  /// If it `may_change`, tries ever simpler cases that fail alike. False if a
  /// fresh adapter then does not fail so, and it is unchanged.
  bool Shrink(AdapterClient& adapter, const ConformOptions& options,
              bool may_change,
              const std::function<bool(const Example&)>& fails_alike);
  /// Sets `history` to a few of `earlier`, after which a fresh adapter fails
  /// alike. False if there are none.
  bool FindHistory(AdapterClient& adapter, const ConformOptions& options,
                   std::span<const targets::Question* const> earlier,
                   const std::function<bool(const Example&)>& fails_alike);

  [[nodiscard]] std::vector<Fact> Facts(
      const targets::Declared& declared) const;
  /// Any files that its command needs are left in a temporary folder.
  [[nodiscard]] std::vector<Fact> Reproducer(
      const ConformOptions& options) const;
};

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_EXAMPLE_H_
