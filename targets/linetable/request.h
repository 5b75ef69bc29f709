// A question for a line-table decoder, and its answers. Their text forms are
// the adapter protocol's.
#ifndef TARGETS_LINETABLE_REQUEST_H_
#define TARGETS_LINETABLE_REQUEST_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracles/linetable/model.h"
#include "support/text.h"
#include "targets/conformance/suite.h"

namespace plumbline::targets::linetable {

using oracle::linetable::Damage;
using oracle::linetable::Model;
using oracle::linetable::Place;
using oracle::linetable::Range;

struct Request {
  int python = 0;
  int32_t first_line = 1;
  Bytes table;
  std::vector<int32_t> offsets;

  bool operator==(const Request&) const = default;
  [[nodiscard]] Model ReadModel() const {
    return oracle::linetable::ReadTable(python, table, first_line);
  }
};

struct Answer {
  enum Kind : uint8_t {
    kLine,
    kPosition,
    kNone,  ///< One of the next two; the protocol does not say which.
    kNoLine,
    kNotCovered,
    kError,
    kUnsupported,
  };

  Kind kind = kNone;
  Place place;                   ///< For kLine and kPosition.
  std::optional<Damage> damage;  ///< For kError, if the decoder says.

  static Answer Line(int64_t line) { return {kLine, Place{line}}; }
  [[nodiscard]] bool has_line() const { return kind <= kPosition; }
  [[nodiscard]] bool is_none() const {
    return kind >= kNone && kind <= kNotCovered;
  }
};

/// Whether two answers say the same, as far as both go: a line agrees with a
/// position on that line.
bool Agree(const Answer& a, const Answer& b);

/// Gives one answer per offset. Our decoder, a planted bug and a user's decoder
/// are each one of these.
using Implementation = std::function<std::vector<Answer>(const Request&)>;

/// "2", "2:2:4:_", "none", "error".
std::string ToText(const Answer& answer);
/// Like ToText, with what the protocol leaves out: "error (truncated, byte 0)".
std::string Explain(const Answer& answer);

std::optional<Answer> ParseAnswer(std::string_view word);
/// Throws InputError unless the line has one answer per offset.
std::vector<Answer> ParseReply(std::string_view line, size_t offsets);

/// A decoder's side of the protocol.
Solver SolverOf(Implementation implementation);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_REQUEST_H_
