#include "harness/tools/compress/compress.h"

#include <algorithm>
#include <map>

#include "harness/formats/profile_files.h"
#include "harness/process/interrupt.h"
#include "harness/symbolize/mapped_binary.h"
#include "harness/tools/audit/audit.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/inlining/ours.h"

namespace plumbline::harness {
namespace {

// Bare addresses cannot show that a binary is the wrong one, so any doubt is a
// refusal.
MappingChoice MustChooseMappings(
    const Binary& binary, const std::vector<pprof::MappedFile>& mappings) {
  if (!binary.go_problem().empty()) {
    binary.Fail("Go's stacks can be grouped only by Go's own table, but " +
                binary.go_problem() +
                ". If it is a debug file, give the program itself");
  }
  MappingChoice choice = ChooseMappings(binary, mappings);
  if (!choice.foreign_id.empty()) {
    binary.Fail(
        Format("it does not have the build id of the profile's mapping, {}",
               Excerpt(choice.foreign_id, 200)));
  }
  return choice;
}

// Asks the binary in its own mappings, and the file's "symbols" for the rest.
class ProcessSymbolizer : public inlining::Symbolizer {
 public:
  ProcessSymbolizer(const StacksFile& file, Binary* binary, uint64_t max_lines)
      : listed_(file.symbols), max_lines_(max_lines) {
    if (binary == nullptr) return;
    const std::vector<pprof::MappedFile>& mappings = file.header.mappings;
    const MappingChoice choice = MustChooseMappings(*binary, mappings);
    for (size_t i = 0; i < mappings.size(); ++i) {
      if (!choice.ours[i]) continue;
      by_limit_.try_emplace(mappings[i].limit, mappings[i].start,
                            MappedBinary(*binary, mappings[i]));
    }
  }

  std::optional<inlining::Symbol> Symbolize(inlining::Site site) override {
    if (++lines_ > max_lines_) return std::nullopt;
    const auto found = by_limit_.upper_bound(site.pc - 1);
    std::optional<inlining::Symbol> symbol;
    if (found != by_limit_.end() && found->second.first < site.pc) {
      symbol = found->second.second.Symbolize(site);
    }
    if (!symbol) symbol = listed_.Symbolize(site);
    // The builder copies a Line's names to look them up.
    if (symbol)
      lines_ += (symbol->function.size() + symbol->file.size()) / 4096;
    return symbol;
  }

  std::string ReadableName(std::string_view function) override {
    return by_limit_.empty() ? std::string(function)
                             : Demangle(std::string(function));
  }

  /// Each PC may have a deep chain. Past the limit, it has stopped answering.
  [[nodiscard]] bool exhausted() const { return lines_ > max_lines_; }

 private:
  targets::inlining::TableSymbolizer listed_;
  uint64_t max_lines_;
  uint64_t lines_ = 0;
  std::map<uint64_t, std::pair<uint64_t, MappedBinary>>
      by_limit_;  // With its start.
};

std::string WhyRefused(const inlining::Error& error, const RawSample& sample) {
  if (error.kind == inlining::ErrorKind::kCountOverflow) {
    return Format("{}: the stack's total overflows the limit of {}",
                  sample.counted ? "count" : "values", inlining::kMaxCount);
  }
  return Format("stack[{}]: the inline parents of {:#x} {}", error.frame,
                sample.stack[error.frame],
                error.kind == inlining::ErrorKind::kParentCycle
                    ? "form a cycle"
                    : Format("go deeper than the limit of {} frames",
                             inlining::kMaxInlineDepth));
}

void WarnOfUnknownParent(const targets::inlining::Symbols& symbols) {
  for (const auto& [pc, symbol] : symbols) {
    if (!symbol.parent || symbols.contains(*symbol.parent)) continue;
    PrintNote(
        Format("warning: the parent {:#x} of {:#x} has no symbol, so the chain "
               "ends there",
               *symbol.parent, pc));
    return;
  }
}

void WarnOfBareLocations(const pprof::Profile& profile, std::string_view hint) {
  size_t bare = 0;
  for (const pprof::Location& each : profile.locations)
    bare += each.lines.empty() ? 1 : 0;
  if (bare == 0) return;
  PrintNote(Format("warning: no symbol for {} of {}{}", WithCommas(bare),
                   Counted(profile.locations.size(), "Location"),
                   bare == profile.locations.size() ? hint : ""));
}

// Being the main program is not enough, without callers or names that agree.
void RequireTie(const Binary& binary, const MappingChoice& choice,
                bool confirmed) {
  if (confirmed || choice.other_name.empty()) return;
  binary.Fail(
      Format("nothing ties it to the mapping {}: neither its name, a build id "
             "nor callers. If it is that program, give it that name",
             Excerpt(choice.other_name, 200)));
}

// Code that several functions share has the name of only one.
void MarkFolded(pprof::Profile& profile, Binary& binary) {
  const auto addresses = LinkedAddresses(
      profile, binary, ChooseMappings(binary, MappingsOf(profile)));
  bool marked = false;
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (!addresses[i]) continue;
    const std::vector<std::string> symbols = binary.SymbolsAt(*addresses[i]);
    if (symbols.size() > 1 && binary.AreFolded(symbols))
      marked = profile.locations[i].is_folded = true;
  }
  if (!marked) return;
  if (const auto error = Normalize(profile)) binary.Fail(error->message);
}

// The stacks' PCs are stated to be return addresses, so nothing is moved.
void RequireCallersAtCalls(const pprof::Profile& profile, Binary& binary,
                           bool as_linked) {
  const MappingChoice choice = ChooseMappings(binary, MappingsOf(profile));
  const CallSites sites =
      FindCallSites(profile, binary, LinkedAddresses(profile, binary, choice));
  if (as_linked || !choice.by_build_id) sites.RequireBuildOf(binary);
  RequireTie(binary, choice, sites.of_this_build);
  if (IsAmong(true, sites.is_return_address))
    binary.Fail(
        "most callers' PCs are 1 past a return address. Add 1 only to an "
        "address at which a signal arrived");
}

// Without its code, a binary shows only that a caller is where lines change, as
// both a return address and the start of a call may be.
void RequireBareCallersWithinCalls(const pprof::Profile& profile,
                                   Binary& binary, const MappingChoice& choice,
                                   const CallSites& sites) {
  const auto addresses = LinkedAddresses(profile, binary, choice);
  const auto same = [](const SourceFrame& a, const SourceFrame& b) {
    return a.line == b.line && a.name == b.name;
  };
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (!addresses[i] || !sites.is_caller[i] ||
        !profile.locations[i].lines.empty())
      continue;
    const std::vector<SourceFrame> at = binary.FramesAt(*addresses[i]);
    const std::vector<SourceFrame> before = binary.FramesAt(*addresses[i] - 1);
    if (before.empty() || before[0].is_go ||
        std::equal(at.begin(), at.end(), before.begin(), before.end(), same))
      continue;
    binary.Fail(
        Format("the caller at {:#x} may be a return address, which only x86-64 "
               "or arm64 code can show. If this is a debug file, give the "
               "program, and this file's folder as --debug-dir",
               profile.locations[i].address));
  }
}

// Moves return addresses back into their calls. Where one was also sampled as a
// leaf, the instruction there was running, so the leaf gets a copy that stays.
void StepBack(const BinaryComparison& comparison, pprof::Profile& profile) {
  const CallSites& sites = comparison.sites;
  std::map<pprof::Index, pprof::Index> copies;
  for (pprof::Index i = 0; i < sites.is_caller.size(); ++i) {
    const bool bare = profile.locations[i].lines.empty();
    const bool whole =
        comparison.names_the_call[i] ||
        (bare && sites.is_return_address[i] && sites.leaves_return);
    if (!whole && !(sites.is_return_address[i] && sites.is_caller[i])) continue;
    if (!whole && sites.is_leaf[i]) {
      copies[i] = static_cast<pprof::Index>(profile.locations.size());
      profile.locations.push_back(pprof::Location(profile.locations[i]));
    }
    --profile.locations[i].address;
  }
  for (pprof::Sample& sample : profile.samples) {
    if (!sample.locations.empty() && copies.contains(sample.locations[0]))
      sample.locations[0] = copies[sample.locations[0]];
  }
}

}  // namespace

std::optional<pprof::Profile> CompressStacks(StacksFile file,
                                             const std::string& path,
                                             Binary* binary,
                                             uint64_t max_lines) {
  WarnOfUnknownParent(file.symbols);
  const bool as_linked = binary != nullptr && file.header.mappings.empty();
  if (as_linked) file.header.mappings = MappingsAsLinked(*binary);
  ProcessSymbolizer symbolizer(file, binary, max_lines);
  pprof::Builder builder(symbolizer, file.header);
  for (size_t i = 0; !file.samples.empty(); ++i, file.samples.pop_front()) {
    ThrowIfInterrupted();
    const RawSample& sample = file.samples.front();
    const std::optional<inlining::Error> error =
        sample.counted && sample.values.empty()
            ? inlining::Error{inlining::ErrorKind::kCountOverflow}
            : builder.Add(sample.stack, sample.values, *sample.labels);
    if (symbolizer.exhausted())
      throw InputError(
          Format("{}: {}", Printable(path),
                 OverRecordLimit(max_lines, "Lines in its Locations")));
    if (!error) continue;
    const std::string place = Format("{}: samples[{}]", Printable(path), i);
    if (error->kind == inlining::ErrorKind::kValueCount) {
      throw InputError(Format(
          "{}: it has {} for {}", place, Counted(sample.values.size(), "value"),
          Counted(file.header.sample_types.size(), "sample type")));
    }
    PrintNote(Format("plumbline: {}.{}", place, WhyRefused(*error, sample)));
    return std::nullopt;
  }
  file.storage.reset();
  pprof::Profile profile = builder.Build();
  if (binary != nullptr) {
    binary->ThrowIfDamaged();
    RequireCallersAtCalls(profile, *binary, as_linked);
    MarkFolded(profile, *binary);
    WarnOfBareLocations(
        profile,
        as_linked && binary->code().movable()
            ? R"(; the binary is position-independent, so give its "mappings")"
            : "; is it the right binary?");
  }
  return profile;
}

void RepairProfile(pprof::Profile& profile, Binary& binary) {
  const std::vector<pprof::MappedFile> mappings = MappingsOf(profile);
  const MappingChoice choice = MustChooseMappings(binary, mappings);
  std::vector<LocationFinding> found;
  const BinaryComparison comparison = CompareWithBinary(profile, binary, found);
  RequireTie(binary, choice,
             comparison.sites.of_this_build || comparison.compared > 0);
  if (!choice.by_build_id && !comparison.other_function.empty()) {
    binary.Fail(
        Format("it may be of another build, as it does not have {} where the "
               "profile does. With no build id, a repair replaces no function",
               Excerpt(comparison.other_function, 200)));
  }
  if (!binary.code().ShowsCalls())
    RequireBareCallersWithinCalls(profile, binary, choice, comparison.sites);
  StepBack(comparison, profile);
  const auto wrong =
      std::ranges::count(found, AuditCause::kWrong, &LocationFinding::cause);
  std::map<std::optional<pprof::Index>, MappedBinary> ours;
  if (mappings.empty())
    ours.try_emplace(std::nullopt, binary, pprof::MappedFile{});
  for (pprof::Index i = 0; i < mappings.size(); ++i) {
    if (choice.ours[i]) ours.try_emplace(i, binary, mappings[i]);
  }
  // There the profile knows more than the binary.
  for (size_t i = 0; i < comparison.reasons.size(); ++i) {
    const pprof::Location& at = profile.locations[i];
    if (comparison.reasons[i] == Unchecked::kFolded ||
        comparison.reasons[i] == Unchecked::kUnconfirmed)
      ours.at(at.mapping).Disown(at.address + 1);
  }
  pprof::Symbolized counts;
  const std::optional<pprof::Error> error = pprof::Symbolize(
      profile,
      [&](std::optional<pprof::Index> mapping) {
        const auto entry = ours.find(mapping);
        return entry == ours.end() ? nullptr : &entry->second;
      },
      counts);
  binary.ThrowIfDamaged();
  if (error) binary.Fail(error->message);
  MarkFolded(profile, binary);
  PrintNote(
      Format("Symbolized {}, of which {} had too few Lines and {} too many.",
             Counted(counts.known, "Location"), WithCommas(counts.extended),
             WithCommas(counts.shortened)));
  if (wrong > 0) {
    PrintNote(
        Format("warning: {} had other functions or lines, which are replaced",
               Counted(wrong, "Location")));
  }
  WarnOfBareLocations(profile, "; is it the right binary?");
}

}  // namespace plumbline::harness
