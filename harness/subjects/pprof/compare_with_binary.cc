#include <algorithm>
#include <functional>
#include <string_view>

#include "harness/process/interrupt.h"
#include "harness/subjects/pprof/audit.h"
#include "harness/symbolize/mapped_binary.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

using pprof::Index;

// Drops what stands between brackets, at any depth, and the brackets.
std::string WithoutBrackets(std::string_view name, std::string_view opening,
                            std::string_view closing) {
  std::string rest;
  int depth = 0;
  for (const char c : name) {
    if (opening.find(c) != std::string_view::npos) {
      ++depth;
    } else if (depth > 0 && closing.find(c) != std::string_view::npos) {
      --depth;
    } else if (depth == 0) {
      rest += c;
    }
  }
  return rest;
}

// Go's linker writes "·" as "." in some places, and symbol tables add ".abi0".
std::string PlainGoName(std::string_view name) {
  if (name.ends_with(".abi0")) name.remove_suffix(5);
  return ReplaceAll(name, "·", ".");
}

// "void ns::Set<int>::Add(int) const" and "Add.cold" both give "Add".
std::string BareName(std::string_view name) {
  std::string bare = WithoutBrackets(name, "<([", ">)]");
  if (const size_t scope = bare.rfind("::"); scope != std::string::npos) {
    bare.erase(0, scope + 2);
  }
  std::vector<std::string_view> words = Split(bare, " ");
  std::erase(words, "const");
  const std::string_view last = words.empty() ? "" : words.back();
  return std::string(last.substr(0, last.find('.')));
}

bool IsNameOf(std::string_view name, const SourceFrame& frame) {
  if (name.empty()) return false;
  if (name == frame.name || name == frame.linkage_name) return true;
  if (!frame.is_go) {
    return name.substr(0, name.find('.')) == frame.linkage_name ||
           BareName(name) == BareName(frame.name);
  }
  // Some releases print every instance of a generic function as "F[...]".
  if (Contains(name, "[...]")) {
    return WithoutBrackets(name, "[", "]") ==
           WithoutBrackets(frame.name, "[", "]");
  }
  return PlainGoName(name) == PlainGoName(frame.name);
}

class Comparer {
 public:
  Comparer(const pprof::Profile& profile, Binary& binary,
           std::vector<FlawedLocation>& flaws)
      : profile_(profile),
        binary_(binary),
        flaws_(flaws),
        mappings_(MappingsOf(profile)) {}

  BinaryComparison Run() {
    MappingChoice choice = ChooseMappings(binary_, mappings_);
    ours_ = std::move(choice.ours);
    result_.by_build_id = choice.by_build_id;
    for (Index i = 0; i < profile_.locations.size(); ++i) {
      ThrowIfInterrupted();
      Compare(i);
    }
    binary_.ThrowIfDamaged();
    if (!result_.by_build_id) RequireLikeNames();
    return result_;
  }

 private:
  // A builder's faults leave some function of a Location right, while in
  // another binary other functions are at the addresses.
  void RequireLikeNames() const {
    const size_t all = result_.compared + result_.without_dwarf;
    size_t segments = 0;
    bool same_size = true;
    for (size_t i = 0; i < ours_.size(); ++i) {
      const pprof::Mapping& mapping = profile_.mappings[i];
      if (!ours_[i] || mapping.limit == 0) continue;
      ++segments;
      same_size = binary_.HasCodeOfSize(mapping.limit - mapping.start);
    }
    const bool resized = segments == 1 && !same_size;
    if (strangers_ * 3 > all || (strangers_ > 0 && resized)) {
      binary_.Fail(
          Format("it does not match the profile: {} of {} name functions that "
                 "it does not have at their addresses",
                 WithCommas(strangers_), Counted(all, "Location")));
    }
  }

  [[nodiscard]] bool SameFunction(const pprof::Line& line,
                                  const SourceFrame& frame) const {
    const pprof::Function& function = profile_.functions[line.function];
    const std::string& name = profile_.strings[function.name];
    const std::string& system_name = profile_.strings[function.system_name];
    // Go's runtime has no name for the first function of a binary.
    return (name.empty() && system_name.empty()) || IsNameOf(name, frame) ||
           IsNameOf(system_name, frame);
  }

  // A wrapper may be there or not. Line 0 is one that is not known.
  [[nodiscard]] std::optional<Flaw> Judge(
      const std::vector<pprof::Line>& lines,
      const std::vector<SourceFrame>& chain) const {
    auto line = lines.begin();
    for (const SourceFrame& frame : chain) {
      if (line != lines.end() && SameFunction(*line, frame) &&
          (line->line == frame.line || line->line == 0 || frame.line == 0)) {
        ++line;
      } else if (!frame.is_wrapper) {
        return line == lines.end() ? Flaw::kSplit : Flaw::kWrong;
      }
    }
    if (line == lines.end()) return std::nullopt;
    return line == lines.begin() ? Flaw::kWrong : Flaw::kFalseMerge;
  }

  void Compare(Index index) {
    const pprof::Location& location = profile_.locations[index];
    const bool is_ours =
        location.mapping ? ours_[*location.mapping] : profile_.mappings.empty();
    if (!is_ours || location.lines.empty()) {
      ++(is_ours ? result_.without_lines : result_.in_other_files);
      return;
    }
    const std::optional<uint64_t> address = binary_.LinkedAddress(
        location.address,
        location.mapping ? mappings_[*location.mapping] : pprof::MappedFile{});
    std::vector<SourceFrame> chain;
    if (address) chain = binary_.InlineChain(*address);
    if (address && chain.empty()) {
      ++result_.without_dwarf;
      return;
    }
    ++result_.compared;
    const std::optional<Flaw> flaw = Judge(location.lines, chain);
    if (!flaw) return;
    const auto shared = std::find_first_of(
        location.lines.begin(), location.lines.end(), chain.begin(),
        chain.end(), std::bind_front(&Comparer::SameFunction, this));
    if (shared == location.lines.end()) ++strangers_;
    FlawedLocation& found = flaws_.emplace_back(FlawedLocation{*flaw, index});
    for (const SourceFrame& frame : chain) {
      if (!frame.is_wrapper || found.wanted.empty()) {
        found.wanted.push_back({frame.name, frame.line});
      }
    }
  }

  const pprof::Profile& profile_;
  Binary& binary_;
  std::vector<FlawedLocation>& flaws_;
  std::vector<pprof::MappedFile> mappings_;
  std::vector<bool> ours_;  // For each mapping, whether it is of the binary.
  size_t strangers_ = 0;    // Locations that share no function with its chain.
  BinaryComparison result_;
};

}  // namespace

BinaryComparison CompareWithBinary(const pprof::Profile& profile,
                                   Binary& binary,
                                   std::vector<FlawedLocation>& flaws) {
  return Comparer(profile, binary, flaws).Run();
}

}  // namespace plumbline::harness
