#include "targets/inlining/check.h"

#include <algorithm>
#include <array>

#include "support/format.h"
#include "support/text.h"
#include "targets/engine/aspects.h"

namespace plumbline::targets::inlining {
namespace {

using oracle::inlining::ChainOf;
using oracle::inlining::IsExit;

// A stack that `other` lacks: its count, and each Location in brackets, as in
// "2 x" and " [main.a:3 main.b:7] [main.c:1]".
std::pair<std::string, std::string> FirstLacking(const Profile& profile,
                                                 const Profile& other) {
  for (const auto& [stack, count] : profile.counts) {
    const auto found = other.counts.find(stack);
    if (found != other.counts.end() && found->second == count) continue;
    std::string text;
    for (const Location& location : stack) {
      text += Format(" [{:#x}", location.address);
      for (const auto& line : location.lines) {
        text += Format(" {} {}:{}", line.function, line.file, line.line);
      }
      text += "]";
    }
    return {Format("{} x", count), text};
  }
  std::string text = "nothing else";
  for (const auto& refusal : profile.refusals) {
    text += Format("; sample {} refused: {} at frame {}", refusal.stack,
                   refusal.kind, refusal.frame);
  }
  return {text, ""};
}

Verdict Compare(const char* cause, const Profile& got, const Profile& wanted) {
  if (got == wanted) return std::nullopt;
  return Finding{cause, DescribeDifference(got, wanted)};
}

// Which stack overflows depends on the order, and expansion can join stacks, so
// the laws are stated for counts that cannot.
std::vector<Stack> WithSmallCounts(std::vector<Stack> stacks) {
  for (Stack& stack : stacks) stack.count %= uint64_t{1} << 32;
  return stacks;
}

Verdict CheckOrder(const Input& input, const Implementation& compress) {
  std::vector<Stack> stacks = WithSmallCounts(input.stacks);
  const Profile forward{compress(input.symbols, stacks).counts};
  std::reverse(stacks.begin(), stacks.end());
  return Compare("the profile depends on the order of the samples",
                 {compress(input.symbols, stacks).counts}, forward);
}

// Expanding the Locations and compressing again changes nothing.
Verdict CheckIdempotence(const Input& input, const Implementation& compress) {
  const Profile once{
      compress(input.symbols, WithSmallCounts(input.stacks)).counts};
  std::vector<Stack> expanded;
  for (const auto& [locations, count] : once.counts) {
    Stack& stack = expanded.emplace_back(Stack{{}, count});
    for (const Location& location : locations) {
      const auto pcs = ChainOf(input.symbols, location.address + 1).pcs;
      if (pcs.empty()) stack.pcs.push_back(location.address + 1);
      Append(stack.pcs, pcs);
    }
  }
  return Compare("compressing again changes the profile",
                 compress(input.symbols, expanded), once);
}

// Fully expanded stacks keep exactly their frames, less exit frames.
Verdict CheckConservation(const Input& input, const Implementation& compress) {
  // Both sides become stacks of one Location that holds all the Lines.
  std::vector<Stack> expanded;
  Profile wanted;
  for (const Stack& stack : WithSmallCounts(input.stacks)) {
    Stack& full = expanded.emplace_back(Stack{{}, stack.count});
    Location frames;
    for (const uint64_t pc : stack.pcs) {
      if (IsExit(input.symbols, pc)) {
        full.pcs.push_back(pc);
        continue;
      }
      for (const uint64_t frame : ChainOf(input.symbols, pc).pcs) {
        full.pcs.push_back(frame);
        frames.lines.push_back(input.symbols.at(frame).line);
      }
    }
    wanted.counts[{frames}] += stack.count;
  }
  Profile got;
  for (const auto& [locations, count] :
       compress(input.symbols, expanded).counts) {
    Location frames;
    for (const Location& location : locations) {
      Append(frames.lines, location.lines);
    }
    got.counts[{frames}] += count;
  }
  return Compare("frames are lost or invented", got, wanted);
}

}  // namespace

std::string DescribeDifference(const Profile& got, const Profile& wanted) {
  const auto [its_count, its] = FirstLacking(got, wanted);
  const auto [right_count, right] = FirstLacking(wanted, got);
  return Format("got:    {}{}\nwanted: {}{}", its_count, Contrasted(its, right),
                right_count, Contrasted(right, its));
}

Verdict Check(const Input& input, const Implementation& compress, Laws laws) {
  constexpr std::array kLaws = {CheckOrder, CheckIdempotence,
                                CheckConservation};
  const auto law = [&](size_t i) { return kLaws[i](input, compress); };
  const auto model = [&] {
    return Judge(compress(input.symbols, input.stacks),
                 Compress(input.symbols, input.stacks), input.symbols);
  };
  // The model says the most, and costs the least.
  return laws.Either(model, 6, [&] { return laws.OneOf(kLaws.size(), law); });
}

}  // namespace plumbline::targets::inlining
