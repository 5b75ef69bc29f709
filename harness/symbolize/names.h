// The spellings of a function's name.
#ifndef HARNESS_SYMBOLIZE_NAMES_H_
#define HARNESS_SYMBOLIZE_NAMES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/symbolize/source.h"

namespace plumbline::harness {

/// A C++ or Rust symbol as its source spells it; any other as it is.
std::string Demangle(const std::string& symbol);

/// Without a version, or a compiler's suffix for a clone, such as ".cold".
std::string SourceSymbol(std::string_view symbol);

/// As a constructor's two symbols do.
bool NameOneFunction(const std::vector<std::string>& symbols);

/// In rising order of likeness.
enum class Match : uint8_t {
  kNo,
  kUnsure,  ///< One of the two says too little, as with no class or namespace.
  kYes,
};

/// Whether `name` is that function's: mangled or not, and with or without its
/// arguments, a Rust hash or a compiler's suffix for a clone.
Match CompareName(const std::string& name, const SourceFrame& frame);

/// What stands between two `::`.
struct NamePart {
  std::string word;  ///< "{}" for a lambda or another thing with no name.
  std::optional<std::string> arguments;  ///< Between < and >.
  std::optional<std::string> parameters;
};

/// Outermost first, and without the return type.
std::vector<NamePart> ParseQualifiedName(std::string_view name);

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_NAMES_H_
