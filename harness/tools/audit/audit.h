// Looks for what is wrong with a profile.
#ifndef HARNESS_TOOLS_AUDIT_AUDIT_H_
#define HARNESS_TOOLS_AUDIT_AUDIT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/report/known_failures.h"
#include "harness/symbolize/call_sites.h"
#include "plumbline/pprof.h"

namespace plumbline::harness {

enum class AuditCause : uint8_t {
  kDuplicate,        ///< An earlier Location has the same contents.
  kSplit,            ///< Its Lines stop short of the binary's inline chain.
  kFalseMerge,       ///< Its Lines go on past the end of that chain.
  kWrong,            ///< It differs from that chain in some other way.
  kLikelySplit,      ///< From the profile alone.
  kNoInlinedFrames,  ///< It has one Line of that chain, like all the others.
};

struct AuditCauseInfo {
  AuditCause cause;
  const char* key;
  const char* noun;
  const char* meaning;
  bool is_warning = false;
};

inline constexpr auto kAuditCauses = std::to_array<AuditCauseInfo>({
    {AuditCause::kSplit, "split", "split Location",
     "inlined calls are shown as real ones"},
    {AuditCause::kFalseMerge, "false_merge", "falsely merged Location",
     "real calls are shown as inlined"},
    {AuditCause::kWrong, "wrong", "wrong Location",
     "the binary has another function, file or line there"},
    {AuditCause::kDuplicate, "duplicate", "duplicate Location",
     "`plumbline merge` joins them", true},
    {AuditCause::kLikelySplit, "likely_split", "likely split Location",
     "the same two Lines are one Location elsewhere (golang/go 50996); "
     "--binary can confirm it",
     true},
    {AuditCause::kNoInlinedFrames, "no_inlined_frames", "flat Location",
     "the profile has no inlined frames, and the binary has some there", true},
});

/// Null if no kind has that key.
const AuditCauseInfo* FindCause(std::string_view key);

struct NamedLine {
  std::string function;
  int64_t line = 0;
};

struct LocationFinding {
  AuditCause cause = AuditCause::kWrong;
  pprof::Index location = 0;
  /// The earlier twin of a duplicate, or the caller of a likely split.
  std::optional<pprof::Index> other;
  /// The binary's chain, less wrappers, where it was compared.
  std::vector<NamedLine> wanted;
  size_t right_lines = 0;  ///< If it is wrong: how many come before that.
  /// If only its file is wrong: the profile's, and the binary's.
  std::vector<Fact> files;
  bool known = false;  ///< It is in the known-failures file.
};

/// Why a Location could not be compared with the binary.
enum class Unchecked : uint8_t {
  kInOtherFile,
  kNoLines,
  kNoNames,
  kNoAddress,
  kUnknown,
  kFolded,
  kUnconfirmed
};

struct BinaryComparison {
  size_t compared = 0;
  /// For each Location that was compared, the binary's innermost Line there.
  std::vector<std::optional<NamedLine>> leaves;
  /// For each Location that was not, the reason.
  std::vector<std::optional<Unchecked>> reasons;
  /// For each Location, whether its Lines are those of the call before it.
  std::vector<bool> names_the_call;
  CallSites sites;
  bool by_build_id = false;  ///< Otherwise only names tie it to the profile.
  /// One that the profile has in place of the binary's, as another build would.
  std::string other_function;
  std::string dwarf_problem;

  [[nodiscard]] size_t Count(Unchecked reason) const {
    return std::ranges::count(reasons, std::optional(reason));
  }
  /// Such as "3 in other files, 1 with no Lines".
  [[nodiscard]] std::string UncheckedText() const;
};

/// Adds to `found`. Throws InputError if the binary is not the profile's.
BinaryComparison CompareWithBinary(const pprof::Profile& profile,
                                   Binary& binary,
                                   std::vector<LocationFinding>& found);

struct AuditOptions {
  std::string path;
  BinaryOptions binary;  ///< Its path may be empty.
  pprof::Limits limits;
  std::set<AuditCause> ignored;
  bool strict = false;  ///< A warning fails too.
};

struct Audit {
  AuditOptions options;
  pprof::Inspection inspection;
  std::vector<LocationFinding> found;  ///< None are sought if there are faults.
  std::vector<LocationFinding> ignored;
  std::optional<BinaryComparison> binary;
  std::string repair;  ///< A command that mends them, if there is one.
  /// A row for each cause, and a group for each place.
  Report report;

  /// Fills `report`, and marks the known findings. Only if it `is_gated` by a
  /// file do the findings know which places this profile has. Throws InputError
  /// rather than pass a profile that was for the most part not compared.
  Findings Judge(const KnownFailures& known, bool is_gated);

  [[nodiscard]] bool Fails(AuditCause cause) const;
  [[nodiscard]] std::vector<NamedLine> LinesOf(pprof::Index location) const;
  /// Of the samples that are in the binary, those whose innermost Location
  /// there was not compared, or most of whose Locations there have no names.
  [[nodiscard]] double ShareNotCompared() const;
  /// What the report says of one.
  [[nodiscard]] std::vector<Fact> Facts(const LocationFinding& each) const;

  /// The structure counts once, and so does each Location.
  [[nodiscard]] Tally Count() const;
  [[nodiscard]] std::string Text() const;
  void PrintAsJson() const;
};

/// Throws InputError for a file that is no profile.
Audit AuditProfile(const AuditOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_AUDIT_AUDIT_H_
