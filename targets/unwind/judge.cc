#include "targets/unwind/judge.h"

#include <dwarf.h>

#include "support/format.h"

namespace plumbline::targets::unwind {
namespace {

using model::Addresses;

constexpr std::array<size_t, 7> kRestored = {
    model::kRsp, model::kRbx, model::kRbp, 12, 13, 14, 15};

// How many, from the leaf. A caller may be at its return address, or 1 before.
size_t RightLevels(const Addresses& got, const Addresses& truth) {
  size_t level = 0;
  while (level < std::min(got.size(), truth.size()) &&
         truth[level] - got[level] <= (level == 0 ? 0U : 1U))
    ++level;
  return level;
}

bool AreAlike(const Addresses& got, const Addresses& truth) {
  return got.size() == truth.size() && RightLevels(got, truth) == truth.size();
}

Addresses WithoutLeafsCaller(Addresses truth) {
  truth.erase(truth.begin() + 1);
  return truth;
}

}  // namespace

std::optional<Answer> ParseReply(std::string_view reply) {
  std::vector<std::string_view> words = Split(reply, " \t\r");
  if (words.size() == 1 && (words[0] == kError || words[0] == kUnsupported))
    return std::nullopt;
  if (words.empty() || (words.back() != "end" && words.back() != "cut"))
    throw InputError("expected addresses, and then end or cut");
  Answer answer = {.whole = words.back() == "end"};
  words.pop_back();
  for (const std::string_view word : words) {
    const std::optional<uint64_t> address = ParseHex(word);
    if (!address || !word.starts_with("0x"))
      throw InputError(Format("'{}' is not hex with 0x", Excerpt(word)));
    answer.addresses.push_back(*address);
  }
  // Some unwinders mark the end of a stack so.
  if (!words.empty() && answer.addresses.back() + 1 <= 1)
    answer.addresses.pop_back();
  return answer;
}

std::string ReplyOf(const Answer& answer) {
  std::string reply;
  for (const uint64_t address : answer.addresses)
    reply += Format("{:#x} ", address);
  return reply + (answer.whole ? "end" : "cut");
}

Judge::Judge(model::Tables& tables, const model::State& state)
    : tables_(tables), state_(state) {
  model::Registers found = state.sample.registers;
  for (size_t level = 0; level < state.calls.size(); ++level) {
    const model::Call& call = *state.calls[level];
    const model::Row* row = tables.RowAt(InstructionOf(level));
    if (row != nullptr) found = row->Caller(found, state.sample);
    if (row != nullptr && found[model::kRip] == state.truth[level + 1] &&
        std::ranges::all_of(kRestored, [&](size_t number) {
          return found[number] == call.caller[number];
        }))
      continue;
    const std::string function = tables.FunctionAt(InstructionOf(level));
    if (call.destination.empty()) {
      excuse = Format("the unwind table of {} is {}", function,
                      row == nullptr ? "missing" : "wrong");
      return;
    }
    destination_ = state.truth;
    destination_.resize(level + 1);
    Append(destination_, call.destination);
    if (UnwindByTables(tables, state.sample).addresses != destination_)
      excuse =
          Format("{} has overwritten its callers, to leave them", function);
    return;
  }
}

bool Judge::IsInterrupted(size_t level) const {
  return level == 0 || state_.calls[level - 1]->interrupts;
}

uint64_t Judge::InstructionOf(size_t level) const {
  return state_.truth[level] - (IsInterrupted(level) ? 0 : 1);
}

// A register that has been popped is still where its row says, below rsp.
bool Judge::NeedsRedZone() const {
  const model::Sample& sample = state_.sample;
  const model::Row* row = tables_.RowAt(state_.truth[0]);
  return row != nullptr &&
         row->Caller(sample.registers, sample) !=
             row->Caller(sample.registers, WithoutRedZone(sample));
}

bool Judge::IsWaived(const Declared& declared) const {
  if (declared.contains(kNoRedZone) && NeedsRedZone()) return true;
  if (!declared.contains(kFramePointers)) return false;
  const auto [found, whole] = UnwindByFramePointers(state_.sample);
  return !whole ||
         (found != state_.truth && found != WithoutLeafsCaller(state_.truth));
}

// Empty for a row such as most functions have.
std::string_view Judge::OddityOf(size_t level) const {
  const uint64_t address = InstructionOf(level);
  const model::Row* row = tables_.RowAt(address);
  if (row == nullptr || !destination_.empty()) return "during a long jump";
  if (row->is_signal) return "at a signal frame";
  if (tables_.FunctionAt(address).starts_with("vdso")) return "in the vDSO";
  if (!row->Base()) return "at an expression";
  if (row->Base() != model::kRsp && row->Base() != model::kRbp)
    return "at a frame based on another register";
  const model::Row::Rule& rule = row->rules[model::kRip];
  return !rule.empty() && rule[0].atom == DW_OP_regx
             ? "at a return address in a register"
             : "";
}

// What is hard about finding that level's caller. A register that is lost at
// one level may be missed only at a later one.
std::string_view Judge::TraitOf(size_t level) const {
  for (size_t each = level + 1; each-- > 0;) {
    if (!OddityOf(each).empty()) return OddityOf(each);
  }
  const uint64_t address = InstructionOf(level);
  const model::Row* row = tables_.RowAt(address);
  for (size_t each = 0; each <= level; ++each) {
    if (UnrestoredFrameAddress(tables_, InstructionOf(each)))
      return "after a restored row";
  }
  if (NeedsRedZone()) return "with a register in the red zone";
  if (IsInterrupted(level))
    return row->start == address ? "at the start of a row" : "at a plain row";
  const model::Row* next = tables_.RowAt(address + 1);
  return next != nullptr && next->start == row->start
             ? "at a plain row"
             : "at a call that ends its row";
}

Verdict Judge::Check(std::string_view reply, const Declared& declared) const {
  const std::optional<Answer> answer = ParseReply(reply);
  if (!excuse.empty()) return std::nullopt;
  if (!answer) return Finding{"stack refused"};
  const Addresses& got = answer->addresses;
  const Addresses& truth = state_.truth;
  if (AreAlike(got, truth) ||
      (!destination_.empty() && AreAlike(got, destination_)) ||
      (declared.contains(kFramePointers) &&
       AreAlike(got, WithoutLeafsCaller(truth))))
    return answer->whole ? Verdict() : Finding{"whole stack called cut"};
  const size_t right = RightLevels(got, truth);
  if (right == 0) return Finding{"wrong leaf"};
  if (right == truth.size()) return Finding{"frames past the root"};
  // It may end at the handler, or at the restorer.
  const auto is_interrupted = [&](size_t level) {
    return level < truth.size() && IsInterrupted(level);
  };
  if (declared.contains(kStopsAtSignals) && right == got.size() &&
      (is_interrupted(right) || is_interrupted(right + 1)))
    return std::nullopt;
  return Finding{Format("caller lost {}", is_interrupted(right + 1)
                                              ? "at a signal frame"
                                              : TraitOf(right - 1))};
}

std::string Judge::Identity() const {
  std::string names;
  for (const uint64_t address : state_.truth) names += tables_.NameOf(address);
  return names;
}

// What follows a first wrong address is chance, and so is one that is no code.
std::string Judge::MeaningOf(std::string_view reply) const {
  const std::optional<Answer> answer = ParseReply(reply);
  if (!answer) return kError;
  const Addresses& got = answer->addresses;
  const size_t right = RightLevels(got, state_.truth);
  return Format("{} right, then {} {}", right,
                tables_.FunctionAt(right < got.size() ? got[right] - 1 : 0),
                answer->whole ? "end" : "cut");
}

std::string Judge::Listed(const Addresses& addresses) const {
  std::string lines;
  for (size_t i = 0; i < addresses.size() && i <= state_.truth.size(); ++i) {
    // A return address may be the first of the next function.
    const bool is_true =
        i < state_.truth.size() && addresses[i] == state_.truth[i];
    lines += Format("{:#x} {}\n", addresses[i],
                    tables_.NameOf(is_true ? InstructionOf(i) : addresses[i]));
  }
  return lines;
}

std::vector<Fact> Judge::Facts(std::string_view reply) const {
  std::vector<Fact> facts = {{"wanted", Listed(state_.truth) + "end"}};
  if (!destination_.empty())
    facts[0].text += "\nor\n" + Listed(destination_) + "end";
  const std::optional<Answer> answer =
      reply.empty() ? std::nullopt : ParseReply(reply);
  size_t lost_at = 0;
  if (answer) {
    const Addresses& got = answer->addresses;
    facts.push_back(
        {"got", Listed(got) + (got.size() > state_.truth.size() + 1
                                   ? "..."
                                   : ReplyOf({{}, answer->whole}))});
    lost_at = std::max<size_t>(RightLevels(got, state_.truth), 1) - 1;
  }
  std::vector<std::string> rows;
  for (const size_t level : std::set<size_t>{0, lost_at}) {
    const model::Row* row = tables_.RowAt(InstructionOf(level));
    rows.push_back(Format("{}: {}", tables_.NameOf(InstructionOf(level)),
                          row == nullptr ? "none" : row->Text()));
  }
  facts.push_back({"row", Join(rows, "\n")});
  return facts;
}

}  // namespace plumbline::targets::unwind
