#include <algorithm>
#include <set>
#include <utility>

#include "harness/check/inlining/go_recording.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

constexpr const char* kWrapperFault = "recursion through a wrapper";
constexpr const char* kSelfInliningFault = "function inlined into itself";
constexpr const char* kLineDirectiveFault = "file under //line";

// The last release that split a group at a mark which it had seen as a leaf.
constexpr int kLastMinorWithMarkFault = 18;
constexpr int kLastMinorWithDwarfGaps = 19;

std::string Show(const Groups& groups) {
  std::string text;
  for (const Group& group : groups) {
    text += Format("\n  {:#x}", group.address);
    for (const SourceLine& line : group.lines) {
      text += Format(" {} ({}:{})", Printable(line.function),
                     Printable(line.file), line.line);
    }
  }
  return text;
}

void Fail(GoComparison& result, const std::string& where, const Groups& ours,
          std::string_view peer, const Groups& theirs) {
  constexpr size_t kMaxFailures = 3;
  if (result.failures.size() < kMaxFailures) {
    result.failures.push_back(
        Format("{}\nours:{}\n{}:{}", where, Show(ours), peer, Show(theirs)));
  }
}

// The physical function of an inlined frame, if that is a wrapper. Else null.
const SourceLine* WrapperAround(const GoRecording& recording, uint64_t pc) {
  const oracle::inlining::Symbols& symbols = recording.symbols;
  if (!symbols.contains(pc)) return nullptr;
  const oracle::inlining::Symbol* symbol = &symbols.at(pc);
  if (!symbol->parent) return nullptr;
  while (symbol->parent && symbols.contains(*symbol->parent)) {
    symbol = &symbols.at(*symbol->parent);
  }
  return symbol->wrapper ? &symbol->line : nullptr;
}

// The shapes in one recording on which Go's builder is known to go wrong.
class KnownFaults {
 public:
  KnownFaults(const GoRecording& recording, int minor) : recording_(recording) {
    std::map<std::string, std::string> first_file;
    for (const auto& [pc, symbol] : recording.symbols) {
      const SourceLine& place = symbol.line;
      if (first_file.emplace(place.function, place.file).first->second !=
          place.file) {
        in_several_files_.insert(place.function);
      }
    }
    for (const GoRecording::Stack& stack : recording.stacks) {
      if (minor <= kLastMinorWithMarkFault && !stack.pcs.empty()) {
        leaves_.insert(stack.pcs.front());
      }
      for (size_t i = 1; i < stack.ours.size(); ++i) {
        const uint64_t entry = EntryOf(stack.ours[i - 1]);
        if (entry == EntryOf(stack.ours[i]) &&
            WrapperAround(recording, stack.ours[i - 1].address + 1) !=
                nullptr) {
          recursive_wrappers_.insert(entry);
        }
      }
    }
  }

  // The Location that it merged falsely is cached, and too long for a later
  // stack.
  [[nodiscard]] bool ExplainsPanic(std::string_view panic) const {
    return !recursive_wrappers_.empty() &&
           (panic.starts_with("stack too short") ||
            panic.starts_with("runtime error: slice bounds out of range"));
  }

  // The fault that turns `ours` into `theirs`, or null.
  [[nodiscard]] const char* Explain(const Groups& ours,
                                    const Groups& theirs) const {
    const char* fault = nullptr;
    auto piece = theirs.begin();
    for (const Group& group : ours) {
      // From here on, it may invent or drop any frame.
      if (recursive_wrappers_.contains(EntryOf(group))) return kWrapperFault;
      // The PC of each of its Lines.
      auto pcs = ChainOf(recording_.symbols, group.address + 1).pcs;
      pcs.resize(std::min(pcs.size(), group.lines.size()));
      for (size_t done = 0; done < std::max<size_t>(pcs.size(), 1); ++piece) {
        const uint64_t address = done == 0 ? group.address : pcs[done] - 1;
        if (piece == theirs.end() || piece->address != address ||
            piece->lines.empty() || piece->lines.size() > pcs.size() - done) {
          return nullptr;
        }
        if (done > 0) {
          fault = ExplainSplit(group, done, pcs[done]);
          if (fault == nullptr) return nullptr;
        }
        for (const SourceLine& line : piece->lines) {
          const SourceLine& wanted = group.lines[done++];
          if (line == wanted) continue;
          if (line.function != wanted.function || line.line != wanted.line ||
              !in_several_files_.contains(line.function)) {
            return nullptr;
          }
          fault = kLineDirectiveFault;
        }
      }
    }
    return piece == theirs.end() ? fault : nullptr;
  }

 private:
  [[nodiscard]] uint64_t EntryOf(const Group& group) const {
    const auto found = recording_.entries.find(group.address + 1);
    return found != recording_.entries.end() ? found->second : 0;
  }

  [[nodiscard]] const char* ExplainSplit(const Group& group, size_t at,
                                         uint64_t mark) const {
    if (group.lines[at - 1].function == group.lines[at].function) {
      return kSelfInliningFault;
    }
    return leaves_.contains(mark) ? kMarkAsLeafFault : nullptr;
  }

  const GoRecording& recording_;
  std::set<std::string> in_several_files_;
  std::set<uint64_t> leaves_;
  std::set<uint64_t> recursive_wrappers_;  // By entry.
};

// Up to Go 1.19, DWARF leaves out some calls that were inlined into a method's
// wrapper: it gives the wrapper's name with the callee's file and line.
bool IsMissingFromDwarf(const GoRecording& recording, uint64_t pc,
                        const std::vector<SourceLine>& chain) {
  const SourceLine* wrapper = WrapperAround(recording, pc);
  if (wrapper == nullptr) return false;
  SourceLine misnamed = recording.symbols.at(pc).line;
  misnamed.function = wrapper->function;
  return chain == std::vector{misnamed};
}

// Why the runtime and DWARF cannot be compared on this stack, or null.
const char* GapIn(const std::vector<uint64_t>& pcs,
                  const GoRecording& recording, int minor,
                  const Chains& chains) {
  for (const uint64_t pc : pcs) {
    if (minor <= kLastMinorWithDwarfGaps &&
        IsMissingFromDwarf(recording, pc, chains.at(pc)))
      return "skipped, as DWARF lacks a call inlined into a wrapper";
    for (const uint64_t frame : ChainOf(recording.symbols, pc).pcs) {
      const SourceLine& line = recording.symbols.at(frame).line;
      // It takes the name at offset 0 for none.
      if (line.function.empty())
        return "skipped, as the runtime has no name for its first function";
      if (line.function.ends_with(".init") && line.file == "<autogenerated>")
        return "skipped, as the runtime has no line in a package's init";
    }
  }
  return nullptr;
}

// From Go 1.18 to 1.20, linkers give the runtime "..." for all within a name's
// outermost brackets, where DWARF has the type arguments.
void ShortenGenericNames(Chains& chains) {
  for (auto& [pc, chain] : chains) {
    for (SourceLine& line : chain) {
      const size_t open = line.function.find('[');
      const size_t close = line.function.rfind(']');
      if (open < close && close != std::string::npos)
        line.function.replace(open, close - open, "[...");
    }
  }
}

}  // namespace

void CompareWithChains(const GoRecording& recording, int minor, Chains chains,
                       GoComparison& result) {
  if (minor >= 18 && minor <= 20) ShortenGenericNames(chains);
  // llvm-symbolizer does not print which frames are wrappers.
  std::set<SourceLine> wrappers;
  for (const auto& [pc, symbol] : recording.symbols) {
    if (symbol.wrapper) wrappers.insert(symbol.line);
  }
  std::map<Groups, uint64_t> all;
  for (const GoRecording::Stack& stack : recording.stacks) {
    if (const char* gap = GapIn(stack.pcs, recording, minor, chains)) {
      ++result.known[gap];
      all[stack.ours] += stack.count;
      continue;
    }
    // A real stack has one PC for each frame of a chain, unless it was cut.
    Groups wanted;
    for (size_t i = 0; i < stack.pcs.size();) {
      Group group = {stack.pcs[i] - 1};
      for (const SourceLine& line : chains.at(stack.pcs[i])) {
        if (group.lines.empty() || !wrappers.contains(line)) {
          group.lines.push_back(line);
        }
      }
      i += std::max<size_t>(group.lines.size(), 1);
      if (group.lines.empty() || group.lines[0].function != "runtime.goexit") {
        wanted.push_back(group);
      }
    }
    ++result.stacks;
    all[wanted] += stack.count;
    if (wanted != stack.ours) {
      Fail(result, "case " + recording.name, stack.ours, "llvm-symbolizer",
           wanted);
    }
  }
  if (all != recording.ours && result.failures.empty()) {
    result.failures.push_back(
        Format("case {}: each stack is right alone, but not among the others",
               recording.name));
  }
}

uint64_t TakeRuntimeLines(std::string_view addr2line, Chains& chains) {
  // Two lines an address: the physical function, and the innermost file:line.
  const std::vector<std::string_view> lines = SplitLines(addr2line);
  uint64_t changed = 0;
  size_t at = 0;
  for (auto& [pc, chain] : chains) {
    at += 2;
    if (chain.empty() || at > lines.size()) continue;
    const std::string_view place = lines[at - 1];
    SourceLine taken = {chain.front().function};
    taken.file = place.substr(0, place.rfind(':'));
    taken.line =
        ParseNumber<int64_t>(place.substr(place.rfind(':') + 1)).value_or(0);
    changed += std::exchange(chain.front(), taken) == taken ? 0 : 1;
  }
  return changed;
}

void CompareWithGoBuilder(const GoRecording& recording, int minor,
                          GoComparison& result) {
  const KnownFaults known(recording, minor);
  for (const GoRecording::Run& run : recording.runs) {
    const std::string where =
        Format("case {}, order {}", recording.name, run.order);
    if (run.panic && known.ExplainsPanic(*run.panic)) {
      ++result.known["panic on recursion through a wrapper"];
    } else if (run.panic) {
      result.failures.push_back(Format("{}: Go's builder panicked: {}", where,
                                       Excerpt(*run.panic, 300)));
    }
    for (size_t i = 0; i < run.stacks.size(); ++i) {
      ++result.stacks;
      const Groups& ours = recording.stacks[i].ours;
      if (ours == run.stacks[i]) continue;
      if (const char* fault = known.Explain(ours, run.stacks[i])) {
        ++result.known[fault];
      } else {
        Fail(result, where + ": a divergence of no known kind", ours, "Go",
             run.stacks[i]);
      }
    }
  }
}

}  // namespace plumbline::harness
