// Looks for what is wrong with a profile.
#ifndef HARNESS_TOOLS_AUDIT_AUDIT_H_
#define HARNESS_TOOLS_AUDIT_AUDIT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/report/known_failures.h"
#include "harness/symbolize/call_sites.h"
#include "plumbline/pprof.h"

namespace plumbline::harness {

enum class Flaw : uint8_t {
  kDuplicate,        ///< An earlier Location has the same contents.
  kSplit,            ///< Its Lines stop short of the binary's inline chain.
  kFalseMerge,       ///< Its Lines go on past the end of that chain.
  kWrong,            ///< It differs from that chain in some other way.
  kLikelySplit,      ///< From the profile alone.
  kNoInlinedFrames,  ///< It has one Line of that chain, like all the others.
};

struct FlawKind {
  Flaw flaw;
  const char* key;
  const char* noun;
  const char* meaning;
  bool is_warning = false;
};

inline constexpr auto kFlawKinds = std::to_array<FlawKind>({
    {Flaw::kSplit, "split", "split Location",
     "inlined calls are shown as real ones"},
    {Flaw::kFalseMerge, "false_merge", "falsely merged Location",
     "real calls are shown as inlined"},
    {Flaw::kWrong, "wrong", "wrong Location",
     "the binary has another function, file or line there"},
    {Flaw::kDuplicate, "duplicate", "duplicate Location",
     "`plumbline merge` joins them", true},
    {Flaw::kLikelySplit, "likely_split", "likely split Location",
     "the same two Lines are one Location elsewhere (golang/go 50996); "
     "--binary can confirm it",
     true},
    {Flaw::kNoInlinedFrames, "no_inlined_frames", "flat Location",
     "the profile has no inlined frames, and the binary has some there", true},
});

/// Null if no kind has that key.
const FlawKind* FindFlawKind(std::string_view key);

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
  std::map<Unchecked, size_t> unchecked;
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

  /// Such as "3 in other files, 1 with no Lines".
  [[nodiscard]] std::string UncheckedText() const;
};

/// Adds to `flaws`. Throws InputError if the binary is not the profile's.
BinaryComparison CompareWithBinary(const pprof::Profile& profile,
                                   Binary& binary,
                                   std::vector<FlawedLocation>& flaws);

struct AuditOptions {
  std::string path;
  BinaryOptions binary;  ///< Its path may be empty.
  pprof::Limits limits;
  std::set<Flaw> ignored;
  bool strict = false;  ///< A warning fails too.
};

struct Audit {
  AuditOptions options;
  pprof::Inspection inspection;
  std::vector<FlawedLocation> flaws;  ///< None are sought if there are faults.
  std::vector<FlawedLocation> ignored;
  std::optional<BinaryComparison> binary;
  std::string repair;  ///< A command that mends the flaws, if there is one.
  /// A row for each kind of flaw, and a group for each place.
  Report report;

  /// Fills `report`, and marks the known flaws. Only if it `is_gated` by a file
  /// do the findings know which places this profile has. Throws InputError
  /// rather than pass a profile that was for the most part not compared.
  Findings Judge(const KnownFailures& known, bool is_gated);

  [[nodiscard]] bool Fails(Flaw flaw) const;
  [[nodiscard]] std::vector<NamedLine> LinesOf(pprof::Index location) const;
  /// Of the samples that are in the binary, those whose innermost Location
  /// there was not compared, or most of whose Locations there have no names.
  [[nodiscard]] double ShareNotCompared() const;
  /// What the report says of one.
  [[nodiscard]] std::vector<Fact> Facts(const FlawedLocation& each) const;

  /// The structure counts once, and so does each Location.
  [[nodiscard]] Tally Count() const;
  [[nodiscard]] std::string Text() const;
  void PrintAsJson() const;
};

/// Throws InputError for a file that is no profile.
Audit AuditProfile(const AuditOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_AUDIT_AUDIT_H_
