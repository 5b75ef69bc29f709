// Takes apart a demangled C++ or Rust name. Demanglers and compilers each write
// one in their own way, so it keeps only what they agree on.
#ifndef HARNESS_SYMBOLIZE_QUALIFIED_NAME_H_
#define HARNESS_SYMBOLIZE_QUALIFIED_NAME_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline::harness {

/// What stands between two `::`.
struct NamePart {
  std::string word;  ///< "{}" for a lambda or another thing with no name.
  std::optional<std::string> arguments;  ///< Between < and >.
  std::optional<std::string> parameters;
};

/// Outermost first, and without the return type.
std::vector<NamePart> ParseQualifiedName(std::string_view name);

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_QUALIFIED_NAME_H_
