#include "harness/subjects/inlining/compress.h"

#include <algorithm>
#include <map>

#include "harness/process/interrupt.h"
#include "harness/subjects/pprof/audit.h"
#include "harness/symbolize/mapped_binary.h"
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
  ProcessSymbolizer(const StacksFile& file, Binary* binary)
      : listed_(file.symbols) {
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
    const auto found = by_limit_.upper_bound(site.pc - 1);
    std::optional<inlining::Symbol> symbol;
    if (found != by_limit_.end() && found->second.first < site.pc) {
      symbol = found->second.second.Symbolize(site);
    }
    return symbol ? symbol : listed_.Symbolize(site);
  }

  std::string ReadableName(std::string_view function) override {
    return by_limit_.empty() ? std::string(function)
                             : Demangle(std::string(function));
  }

 private:
  targets::inlining::TableSymbolizer listed_;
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

}  // namespace

std::optional<pprof::Profile> CompressStacks(StacksFile file,
                                             const std::string& path,
                                             Binary* binary) {
  WarnOfUnknownParent(file.symbols);
  const bool as_linked = binary != nullptr && file.header.mappings.empty();
  if (as_linked) file.header.mappings = MappingsAsLinked(*binary);
  ProcessSymbolizer symbolizer(file, binary);
  pprof::Builder builder(symbolizer, file.header);
  for (size_t i = 0; !file.samples.empty(); ++i, file.samples.pop_front()) {
    ThrowIfInterrupted();
    const RawSample& sample = file.samples.front();
    const std::optional<inlining::Error> error =
        sample.counted && sample.values.empty()
            ? inlining::Error{inlining::ErrorKind::kCountOverflow}
            : builder.Add(sample.stack, sample.values, sample.labels);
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
  pprof::Profile profile = builder.Build();
  if (binary != nullptr) {
    binary->ThrowIfDamaged();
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
  std::vector<FlawedLocation> flaws;
  for (const pprof::Index each :
       CompareWithBinary(profile, binary, flaws).return_addresses)
    --profile.locations[each].address;
  const auto wrong = std::count_if(
      flaws.begin(), flaws.end(),
      [](const FlawedLocation& each) { return each.flaw == Flaw::kWrong; });
  std::map<std::optional<pprof::Index>, MappedBinary> ours;
  if (mappings.empty())
    ours.try_emplace(std::nullopt, binary, pprof::MappedFile{});
  for (pprof::Index i = 0; i < mappings.size(); ++i) {
    if (choice.ours[i]) ours.try_emplace(i, binary, mappings[i]);
  }
  pprof::Symbolized counts;
  const std::optional<pprof::Error> error = pprof::Symbolize(
      profile,
      [&](std::optional<pprof::Index> mapping) {
        const auto found = ours.find(mapping);
        return found == ours.end() ? nullptr : &found->second;
      },
      counts);
  binary.ThrowIfDamaged();
  if (error) binary.Fail(error->message);
  PrintNote(
      Format("Symbolized {}, of which {} had too few Lines and {} too many.",
             Counted(counts.known, "Location"), WithCommas(counts.extended),
             WithCommas(counts.shortened)));
  if (wrong > 0) {
    PrintNote(
        Format("warning: {} had other functions or lines, which are replaced{}",
               Counted(wrong, "Location"),
               choice.by_build_id ? ""
                                  : ". There is no build id: if the binary is "
                                    "another build, the new ones are wrong"));
  }
  if (counts.shortened > 0) {
    PrintNote(
        "warning: the profile has no address for those extra Lines, so they "
        "are left out");
  }
  WarnOfBareLocations(profile, "; is it the right binary?");
}

}  // namespace plumbline::harness
