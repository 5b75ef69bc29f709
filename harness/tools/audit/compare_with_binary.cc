#include <algorithm>
#include <map>
#include <tuple>

#include "harness/process/interrupt.h"
#include "harness/symbolize/mapped_binary.h"
#include "harness/tools/audit/audit.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

using pprof::Index;

// What the binary has at one address.
struct Truth {
  std::vector<SourceFrame> chain;
  /// Other names of the outermost function, or of those folded with it.
  std::vector<std::string> symbols;
};

struct Judgement {
  std::optional<AuditCause> cause;
  bool unsure = false;
  size_t right_lines = 0;  ///< Before the first that is wrong.
  /// For each Line that was found, the binary's frame for it.
  std::vector<size_t> frames;
};

// Folders differ from machine to machine, and so do their separators.
std::string_view FileName(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

class Comparer {
 public:
  Comparer(const pprof::Profile& profile, Binary& binary,
           std::vector<LocationFinding>& found)
      : profile_(profile),
        binary_(binary),
        found_(found),
        mappings_(MappingsOf(profile)) {}

  BinaryComparison Run() {
    MappingChoice choice = ChooseMappings(binary_, mappings_);
    result_.sites = FindCallSites(profile_, binary_,
                                  LinkedAddresses(profile_, binary_, choice));
    ours_ = std::move(choice.ours);
    result_.by_build_id = choice.by_build_id;
    result_.leaves.resize(profile_.locations.size());
    result_.names_the_call.resize(profile_.locations.size());
    for (const pprof::Location& each : profile_.locations)
      has_inlining_ |= IsOurs(each) && each.lines.size() > 1;
    for (Index i = 0; i < profile_.locations.size(); ++i) {
      ThrowIfInterrupted();
      result_.reasons.push_back(Compare(i));
    }
    // A Function has one file, though `#line` or Go's `init` gives its code
    // several.
    for (auto& [function, finding] : in_other_files_) {
      if (!has_right_file_.contains(function))
        found_.push_back(std::move(finding));
    }
    result_.dwarf_problem = binary_.DwarfProblem();
    binary_.ThrowIfDamaged();
    if (!result_.by_build_id) {
      RequireLikeNames();
      result_.sites.RequireBuildOf(binary_);
    }
    return result_;
  }

 private:
  // A builder's faults leave some function of a Location right, while in
  // another binary other functions are at the addresses.
  void RequireLikeNames() const {
    size_t segments = 0;
    bool same_size = true;
    for (size_t i = 0; i < ours_.size(); ++i) {
      if (!ours_[i] || mappings_[i].limit == 0) continue;
      ++segments;
      same_size = binary_.code().HasCodeLike(mappings_[i]);
    }
    const bool resized = segments == 1 && !same_size;
    if (strangers_ * 3 > looked_up_ || (strangers_ > 0 && resized)) {
      binary_.Fail(
          Format("it does not match the profile: {} of {} name functions that "
                 "it does not have at their addresses",
                 WithCommas(strangers_), Counted(looked_up_, "Location")));
    }
  }

  [[nodiscard]] bool IsOurs(const pprof::Location& location) const {
    return location.mapping ? ours_[*location.mapping]
                            : profile_.mappings.empty();
  }

  Match CompareOnce(pprof::StringIndex name, const SourceFrame& frame) {
    if (profile_.strings[name] == frame.symbol()) return Match::kYes;
    const auto [entry, is_new] = matches_.try_emplace(
        {name, frame.name, frame.symbol(), frame.lacks_scopes});
    if (is_new) entry->second = CompareName(profile_.strings[name], frame);
    return entry->second;
  }

  // Neither of its names may be wrong, and one that is right settles the other.
  // Go's runtime has no name for the first function of a binary.
  Match SameFunction(const pprof::Line& line, const Truth& truth,
                     const SourceFrame& frame) {
    const pprof::Function& function = profile_.functions[line.function];
    std::set<Match> matches;
    for (const pprof::StringIndex name :
         {function.name, function.system_name}) {
      if (profile_.strings[name].empty()) continue;
      Match match = CompareOnce(name, frame);
      if (match != Match::kYes && &frame == &truth.chain.back() &&
          !truth.symbols.empty()) {
        if (frame.linkage_name.empty())
          match = Match::kNo;  // The symbols say more.
        for (const std::string& symbol : truth.symbols)
          match = std::max(match, CompareOnce(name, {symbol, symbol}));
      }
      matches.insert(match);
    }
    if (matches.contains(Match::kNo)) return Match::kNo;
    return matches.empty() ? Match::kYes : *matches.rbegin();
  }

  // Line 0 is one that is not known.
  static bool SameLine(const pprof::Line& line, const SourceFrame& frame) {
    return line.line == frame.line || line.line == 0 || frame.line == 0;
  }

  [[nodiscard]] bool IsNameless(const pprof::Line& line) const {
    const pprof::Function& function = profile_.functions[line.function];
    return profile_.strings[function.name].empty() &&
           profile_.strings[function.system_name].empty();
  }

  // A wrapper may be there or not.
  Judgement JudgeChain(const std::vector<pprof::Line>& lines,
                       const Truth& truth) {
    auto line = lines.begin();
    bool unsure = false;
    std::vector<size_t> frames;
    for (const SourceFrame& frame : truth.chain) {
      // Go's DWARF has other lines than its runtime at a few addresses.
      const bool is_rough = frame.is_go && !binary_.go_problem().empty();
      const Match match =
          line != lines.end() && (is_rough || SameLine(*line, frame))
              ? SameFunction(*line, truth, frame)
              : Match::kNo;
      if (match != Match::kNo) {
        unsure |= match == Match::kUnsure ||
                  (line->line != 0 && line->line != frame.line);
        frames.push_back(&frame - truth.chain.data());
        ++line;
      } else if (!frame.is_wrapper) {
        return {line == lines.end() ? AuditCause::kSplit : AuditCause::kWrong,
                false, static_cast<size_t>(line - lines.begin())};
      }
    }
    if (line == lines.end()) return {.unsure = unsure, .frames = frames};
    return {line == lines.begin() ? AuditCause::kWrong
                                  : AuditCause::kFalseMerge};
  }

  // A tool that knows nothing of inlining names the outermost function, or the
  // innermost. `go tool pprof` sets has_inline_frames on C++ that it names in
  // this way, so the Lines decide. Go's profiles always have inlined frames.
  Judgement Judge(const pprof::Location& location, const Truth& truth) {
    Judgement whole = JudgeChain(location.lines, truth);
    if (!whole.cause || has_inlining_ || truth.chain.size() < 2 ||
        truth.chain[0].is_go)
      return whole;
    const pprof::Line& line = location.lines.front();
    const SourceFrame& inner = truth.chain.front();
    const SourceFrame& outer = truth.chain.back();
    // The innermost alone is also what a split gives.
    const bool is_promised =
        location.mapping &&
        profile_.mappings[*location.mapping].has_inline_frames;
    const bool is_flat = ((SameLine(line, inner) || SameLine(line, outer)) &&
                          SameFunction(line, truth, outer) != Match::kNo) ||
                         (whole.cause == AuditCause::kSplit && !is_promised);
    return is_flat ? Judgement{AuditCause::kNoInlinedFrames} : whole;
  }

  Truth TruthAt(uint64_t address) {
    Truth truth = {binary_.InlineChain(address)};
    if (!truth.chain.empty() && !truth.chain.back().is_go)
      truth.symbols = binary_.SymbolsAt(address);
    return truth;
  }

  std::optional<Unchecked> Compare(Index index) {
    const pprof::Location& location = profile_.locations[index];
    if (!IsOurs(location)) return Unchecked::kInOtherFile;
    if (location.lines.empty()) return Unchecked::kNoLines;
    if (location.address == 0) return Unchecked::kNoAddress;
    ++looked_up_;
    const pprof::MappedFile unbounded;
    const pprof::MappedFile& mapping =
        location.mapping ? mappings_[*location.mapping] : unbounded;
    const std::optional<uint64_t> address =
        binary_.LinkedAddress(location.address, mapping);
    Truth truth = address ? TruthAt(*address) : Truth();
    Judgement judgement = Judge(location, truth);
    // The format allows a return address here, with the Lines of the call
    // before it. One that the binary shows to be so can have no others.
    const CallSites& sites = result_.sites;
    const bool returns = sites.is_return_address[index];
    const bool must =
        returns && sites.is_caller[index] && !sites.is_leaf[index];
    const bool may = returns
                         ? sites.is_caller[index] || sites.leaves_return
                         : sites.is_caller[index] &&
                               (truth.chain.empty() || !truth.chain[0].is_go);
    if (const auto call = binary_.LinkedAddress(location.address - 1, mapping);
        call && (must || (may && (judgement.cause || judgement.unsure)))) {
      Truth before = TruthAt(*call);
      const Judgement second = Judge(location, before);
      if (must || !second.cause ||
          (judgement.cause == AuditCause::kWrong &&
           second.cause != AuditCause::kWrong) ||
          second.cause == AuditCause::kNoInlinedFrames) {
        result_.names_the_call[index] = true;
        truth = std::move(before);
        judgement = second;
      }
    }
    if (address && truth.chain.empty()) return Unchecked::kUnknown;
    if (judgement.cause.value_or(AuditCause::kNoInlinedFrames) ==
            AuditCause::kNoInlinedFrames &&
        std::ranges::any_of(location.lines, [&](const pprof::Line& line) {
          return IsNameless(line);
        }))
      return Unchecked::kNoNames;
    if (judgement.unsure) return Unchecked::kUnconfirmed;
    // The DWARF of folded code may be that of any of its functions.
    if (judgement.cause && truth.symbols.size() > 1 &&
        SameFunction(location.lines.back(), truth, truth.chain.back()) !=
            Match::kNo &&
        (location.is_folded || binary_.AreFolded(truth.symbols)))
      return Unchecked::kFolded;

    ++result_.compared;
    result_.leaves[index] =
        truth.chain.empty()
            ? NamedLine{}
            : NamedLine{truth.chain[0].name, truth.chain[0].line};
    if (judgement.cause) found_.push_back(FindingOf(judgement, index, truth));
    CompareFiles(judgement, index, truth);
    return std::nullopt;
  }

  void CompareFiles(const Judgement& judgement, Index index,
                    const Truth& truth) {
    const std::vector<pprof::Line>& lines = profile_.locations[index].lines;
    const bool is_flat = judgement.cause == AuditCause::kNoInlinedFrames;
    for (size_t i = 0; i < lines.size(); ++i) {
      const std::string_view given = FileName(
          profile_.strings[profile_.functions[lines[i].function].file]);
      const auto has_it = [&](const SourceFrame& frame) {
        return FileName(frame.file) == given;
      };
      if (given.empty() || given == "?" || given == "??") continue;
      if (judgement.cause && std::ranges::any_of(truth.chain, has_it)) {
        has_right_file_.insert(lines[i].function);
        continue;
      }
      if (judgement.cause && !is_flat) continue;
      const SourceFrame& frame = truth.chain[is_flat ? 0 : judgement.frames[i]];
      if (has_it(frame)) {
        has_right_file_.insert(lines[i].function);
      } else if (frame.line != 0 && !frame.file.empty() &&
                 (in_other_files_.empty() ||
                  in_other_files_.back().second.location != index) &&
                 !binary_.AreFolded(truth.symbols)) {
        LocationFinding finding =
            FindingOf({AuditCause::kWrong, false, i}, index, truth);
        finding.files = {{"in file", Excerpt(given, 200)},
                         {"not in", Excerpt(FileName(frame.file), 200)}};
        in_other_files_.emplace_back(lines[i].function, std::move(finding));
      }
    }
  }

  LocationFinding FindingOf(const Judgement& judgement, Index index,
                            const Truth& truth) {
    const std::vector<pprof::Line>& lines = profile_.locations[index].lines;
    const auto is_there = [&](const pprof::Line& line) {
      return std::ranges::any_of(truth.chain, [&](const SourceFrame& frame) {
        return SameFunction(line, truth, frame) != Match::kNo;
      });
    };
    const bool is_stranger = std::ranges::none_of(lines, is_there);
    if (is_stranger) ++strangers_;
    const auto other = std::find_if_not(lines.begin(), lines.end(), is_there);
    if (other != lines.end() &&
        (is_stranger || (judgement.cause == AuditCause::kWrong &&
                         lines.size() == truth.chain.size()))) {
      const pprof::Function& function = profile_.functions[other->function];
      result_.other_function =
          profile_.strings[function.name == 0 ? function.system_name
                                              : function.name];
    }
    LocationFinding found = {.cause = *judgement.cause,
                             .location = index,
                             .right_lines = judgement.right_lines};
    for (const SourceFrame& frame : truth.chain) {
      if (frame.is_wrapper && !found.wanted.empty()) continue;
      found.wanted.push_back({frame.linkage_name.empty()
                                  ? frame.name
                                  : Demangle(frame.linkage_name),
                              frame.line});
    }
    return found;
  }

  const pprof::Profile& profile_;
  Binary& binary_;
  std::vector<LocationFinding>& found_;
  std::vector<pprof::MappedFile> mappings_;
  std::vector<bool> ours_;  // For each mapping, whether it is of the binary.
  // By Function: Locations with another file, and whether any has its own.
  std::vector<std::pair<Index, LocationFinding>> in_other_files_;
  std::set<Index> has_right_file_;
  bool has_inlining_ = false;
  std::map<std::tuple<pprof::StringIndex, std::string, std::string, bool>,
           Match>
      matches_;
  size_t looked_up_ = 0;
  size_t strangers_ = 0;  // Locations that share no function with its chain.
  BinaryComparison result_;
};

}  // namespace

BinaryComparison CompareWithBinary(const pprof::Profile& profile,
                                   Binary& binary,
                                   std::vector<LocationFinding>& found) {
  return Comparer(profile, binary, found).Run();
}

}  // namespace plumbline::harness
