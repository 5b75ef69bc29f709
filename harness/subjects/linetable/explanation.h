// A line table laid out entry by entry, as our decoder reads it.
#ifndef HARNESS_SUBJECTS_LINETABLE_EXPLANATION_H_
#define HARNESS_SUBJECTS_LINETABLE_EXPLANATION_H_

#include <functional>
#include <optional>
#include <string>

#include "plumbline/linetable.h"
#include "support/text.h"
#include "targets/linetable/request.h"

namespace plumbline::harness {

class Explanation {
 public:
  /// `request` has one offset to look up, or none.
  explicit Explanation(targets::linetable::Request request);

  [[nodiscard]] bool valid() const { return !error_; }
  // These hold one entry at a time.
  void PrintAsText() const;
  void PrintAsJson() const;

 private:
  void ForEachEntry(
      const std::function<void(const linetable::Entry&)>& visit) const;
  [[nodiscard]] ByteView BytesOf(const linetable::Entry& entry) const;
  void PrintEntryTable() const;
  [[nodiscard]] std::string DamageText() const;
  [[nodiscard]] std::string LookupText() const;
  [[nodiscard]] linetable::Result<linetable::Position> Lookup() const;

  targets::linetable::Request request_;
  std::optional<linetable::Error> error_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_LINETABLE_EXPLANATION_H_
