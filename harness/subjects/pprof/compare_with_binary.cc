#include <algorithm>
#include <functional>
#include <string_view>

#include "harness/process/interrupt.h"
#include "harness/subjects/pprof/audit.h"
#include "harness/subjects/pprof/binary.h"
#include "support/error.h"
#include "support/files.h"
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
  Comparer(const pprof::Profile& profile, const std::string& path,
           std::vector<FlawedLocation>& flaws)
      : profile_(profile), path_(path), binary_(path), flaws_(flaws) {}

  BinaryComparison Run() {
    ChooseMappings();
    for (Index i = 0; i < profile_.locations.size(); ++i) {
      ThrowIfInterrupted();
      Compare(i);
    }
    if (!result_.by_build_id) RequireLikeNames();
    if (result_.compared == 0) {
      throw InputError(Format(
          "--binary {}: nothing could be compared: no Location has both Lines "
          "and an address that the binary's DWARF covers",
          Printable(path_)));
    }
    return result_;
  }

 private:
  [[noreturn]] void Refuse(std::string_view reason) const {
    throw InputError(Format("--binary {}: it does not match the profile: {}",
                            Printable(path_), reason));
  }

  template <typename Predicate>
  bool Choose(Predicate is_ours) {
    ours_.clear();
    for (const pprof::Mapping& each : profile_.mappings) {
      ours_.push_back(is_ours(each));
    }
    return std::count(ours_.begin(), ours_.end(), true) > 0;
  }

  // By build id, or else by file name, or else the profile's main binary.
  void ChooseMappings() {
    const std::string id = binary_.BuildId();
    // An id that is not hex is of another kind, and cannot be checked.
    const auto id_of = [&](const pprof::Mapping& mapping) {
      const std::string& text = profile_.strings[mapping.build_id];
      const std::optional<Bytes> bytes = FromHex(text);
      return bytes ? ToHex(*bytes) : "";
    };
    result_.by_build_id = !id.empty() && Choose([&](const auto& mapping) {
      // perf pads a short id with zeros.
      const std::string given = id_of(mapping);
      return given.starts_with(id) &&
             given.find_first_not_of('0', id.size()) == std::string::npos;
    });
    if (result_.by_build_id || profile_.mappings.empty()) return;
    if (Choose([&](const auto& mapping) {
          return id_of(mapping).empty() &&
                 BaseName(profile_.strings[mapping.file]) == BaseName(path_);
        })) {
      return;
    }
    const pprof::Mapping& main = profile_.mappings.front();
    if (!id_of(main).empty()) {
      Refuse(Format("its build id is {}, and that of the profile's {} is {}",
                    id.empty() ? "missing" : id,
                    Excerpt(profile_.strings[main.file], 200),
                    Excerpt(id_of(main), 200)));
    }
    Choose([&](const auto& mapping) {
      return profile_.strings[mapping.file] == profile_.strings[main.file];
    });
  }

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
      Refuse(
          Format("{} of {} name functions that it does not have at their "
                 "addresses",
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
        location.address, location.mapping
                              ? profile_.mappings[*location.mapping]
                              : pprof::Mapping{});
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
        found.wanted.push_back({std::string(frame.name), frame.line});
      }
    }
  }

  const pprof::Profile& profile_;
  std::string path_;
  Binary binary_;
  std::vector<FlawedLocation>& flaws_;
  std::vector<bool> ours_;  // For each mapping, whether it is of the binary.
  size_t strangers_ = 0;    // Locations that share no function with its chain.
  BinaryComparison result_;
};

}  // namespace

BinaryComparison CompareWithBinary(const pprof::Profile& profile,
                                   const std::string& binary_path,
                                   std::vector<FlawedLocation>& flaws) {
  return Comparer(profile, binary_path, flaws).Run();
}

}  // namespace plumbline::harness
