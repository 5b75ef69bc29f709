// Looks for what is wrong with a profile.
#ifndef HARNESS_SUBJECTS_PPROF_AUDIT_H_
#define HARNESS_SUBJECTS_PPROF_AUDIT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plumbline/pprof.h"
#include "support/tally.h"

namespace plumbline::harness {

enum class Flaw : uint8_t {
  kDuplicate,    ///< An earlier Location has the same contents.
  kSplit,        ///< Its Lines stop short of the binary's inline chain.
  kFalseMerge,   ///< Its Lines go on past the end of that chain.
  kWrong,        ///< It differs from that chain in some other way.
  kLikelySplit,  ///< A warning, from the profile alone.
};

struct NamedLine {
  std::string function;
  int64_t line = 0;
};

struct FlawedLocation {
  Flaw flaw = Flaw::kWrong;
  pprof::Index location = 0;
  /// The earlier twin of a duplicate, or the caller of a likely split.
  std::optional<pprof::Index> other;
  /// The binary's chain, less wrappers, where it was compared.
  std::vector<NamedLine> wanted;
};

struct BinaryComparison {
  size_t compared = 0;
  // The Locations that could not be compared.
  size_t in_other_files = 0;
  size_t without_lines = 0;
  size_t without_dwarf = 0;
  bool by_build_id = false;  ///< Otherwise only names tie it to the profile.
};

class Binary;

/// Adds to `flaws`. Throws InputError if the binary is not the profile's.
BinaryComparison CompareWithBinary(const pprof::Profile& profile,
                                   Binary& binary,
                                   std::vector<FlawedLocation>& flaws);

struct Audit {
  std::string path;
  pprof::Inspection inspection;
  std::vector<FlawedLocation> flaws;  ///< None are sought if there are faults.
  std::optional<BinaryComparison> binary;
  std::string repair;   ///< A command that mends the flaws, if there is one.
  bool strict = false;  ///< A warning fails too.

  /// The structure counts once, and so does each Location.
  [[nodiscard]] Tally Count() const;
  [[nodiscard]] std::string Text() const;
  void PrintAsJson() const;
};

/// `binary_path` may be empty. Throws InputError for a file that is no profile.
Audit AuditProfile(const std::string& path, const std::string& binary_path,
                   const pprof::Limits& limits);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_PPROF_AUDIT_H_
