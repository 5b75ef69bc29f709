#include "targets/unwind/suite.h"

#include <cstring>

#include "oracles/choices.h"
#include "support/format.h"

namespace plumbline::targets::unwind {
namespace {

constexpr Topic kBadTable = {"bad_table", "a stack that its tables get wrong"};
constexpr size_t kDamagedStacks = 400;

Request RequestOf(const model::Sample& sample, const Files& maps) {
  std::vector<std::string> registers;
  for (const model::Value& value : sample.registers)
    registers.push_back(Format("{:#x}", value.value()));
  return {{"unwind", Join(registers, ","),
           Format("{:#x}", sample.stack_address), ToHex(sample.stack)},
          maps};
}

Question QuestionOf(const std::shared_ptr<Recording>& recording,
                    const model::State& state, const Files& maps) {
  const auto judge = std::make_shared<Judge>(recording->tables, state);
  Question question = {.topic = judge->excuse.empty() ? kValid : kBadTable,
                       .request = RequestOf(state.sample, maps)};
  question.judge = std::bind_front(&Judge::Check, judge);
  question.meaning = std::bind_front(&Judge::MeaningOf, judge);
  question.waived = std::bind_front(&Judge::IsWaived, judge);
  question.identity = std::bind_front(&Judge::Identity, judge);
  question.excuse = judge->excuse;
  question.example_rank = [&state](std::string_view) {
    return static_cast<int>(state.truth.size());
  };
  question.facts = [recording, judge, &state](std::string_view reply) {
    std::vector<Fact> facts = judge->Facts(reply);
    facts.insert(facts.begin(), {"at", recording->disassemble(state.truth[0])});
    return facts;
  };
  return question;
}

// With words that lead an unwinder round, or far astray.
Question DamagedQuestion(const std::shared_ptr<Recording>& recording,
                         const Files& maps, oracle::Random& random) {
  const auto any_state = [&]() -> const model::State& {
    return recording->states[random.Below(recording->states.size())];
  };
  const model::State& state = any_state();
  model::Sample sample = state.sample;
  const size_t words = sample.stack.size() / 8;
  const auto harmful = [&](uint64_t place) {
    const std::array<uint64_t, 6> values = {
        0,
        UINT64_MAX,
        random.Next(),
        place,
        any_state().truth[0],
        sample.stack_address + 8 * random.Below(words)};
    return values[random.Below(values.size())];
  };
  for (size_t left = 1 + random.Below(4); left > 0; --left) {
    // A return address, the word below it, or a register.
    const uint64_t place = state.calls[random.Below(state.calls.size())]->slot -
                           8 * random.Below(2);
    const uint64_t value = harmful(place);
    constexpr std::array kUsed = {model::kRbx, model::kRbp, model::kRip};
    if (random.Below(3) == 0 || !sample.Word(place)) {
      sample.registers[kUsed[random.Below(kUsed.size())]] = value;
    } else {
      std::memcpy(&sample.stack.at(place - sample.stack_address), &value, 8);
    }
  }
  if (random.Below(4) == 0) sample.stack.resize(8 * (1 + random.Below(words)));
  Question question = {.topic = kDamaged, .request = RequestOf(sample, maps)};
  question.judge = [](std::string_view reply, const Declared&) {
    ParseReply(reply);
    return Verdict();
  };
  question.identity = [number = random.Next()] { return Format("{}", number); };
  question.facts = [recording, &state](std::string_view) {
    return std::vector<Fact>{
        {"input", "a damaged copy of the stack at " +
                      recording->disassemble(state.truth[0])}};
  };
  return question;
}

std::vector<Question> QuestionsAbout(
    const std::shared_ptr<Recording>& recording, const Suite::Scope& scope) {
  const auto maps = std::make_shared<const std::vector<File>>(
      1, File{"maps", recording->tables.maps});
  std::vector<Question> all;
  if (scope.recorded) {
    for (const model::State& state : recording->states)
      all.push_back(QuestionOf(recording, state, maps));
    // What a cache holds depends on the order.
    for (size_t i = all.size(); i-- > 0;) all.push_back(all[i]);
  }
  oracle::Random random(scope.seed);
  for (size_t i = 0; i < kDamagedStacks; ++i)
    all.push_back(DamagedQuestion(recording, maps, random));
  return all;
}

}  // namespace

model::Sample SampleOf(const Request& request) {
  model::Sample sample;
  const std::vector<std::string_view> numbers = Split(request.words[1], ",");
  for (size_t i = 0; i < sample.registers.size(); ++i) {
    if (numbers.size() == sample.registers.size())
      sample.registers[i] = ParseHex(numbers[i]);
    if (!sample.registers[i])
      throw InputError("REGISTERS is not 17 hex numbers, joined by commas");
  }
  const std::optional<uint64_t> address = ParseHex(request.words[2]);
  std::optional<Bytes> stack = FromHex(request.words[3]);
  if (!address || !stack) throw InputError("STACK_ADDRESS or STACK is not hex");
  return {sample.registers, *address, std::move(*stack)};
}

Suite MakeSuite(const Recorder& record, const Implementation& ours) {
  const auto last = std::make_shared<std::shared_ptr<model::Tables>>();
  Suite suite = {
      .runtime = "Compiler",
      .variants = {"g++", "clang++"},
      .requests = {"unwind REGISTERS STACK_ADDRESS STACK MAPS_PATH"},
      .conventions = {
          {.option = kNoRedZone,
           .help = "Leave out rows that read below the stack pointer",
           .only_for = "no_red_zone"},
          {kStopsAtSignals, "Accept a stack that ends at a signal frame"},
          {.option = kFramePointers,
           .help = "Ask only where frame pointers lead to the root, and accept "
                   "a stack that lacks the leaf's caller",
           .only_for = "frame_pointers_only"}}};
  suite.recorded_here = [record](const Suite::Scope& scope) {
    std::vector<Question> all;
    for (const std::string& compiler : scope.variants) {
      const std::shared_ptr<Recording> recording = record(compiler);
      if (!recording) continue;
      for (Question& each : QuestionsAbout(recording, scope))
        all.emplace_back(std::move(each)).variant = compiler;
    }
    if (all.empty())
      throw Unavailable("it needs one of these on PATH: " +
                        Join(scope.variants, ", "));
    return all;
  };
  suite.solver = [last, ours](const Planting& bugs) -> Solver {
    return [last, ours, bugs](const Request& request) {
      const std::string& maps = request.files->at(0).bytes;
      if (!*last || (*last)->maps != maps)
        *last = std::make_shared<model::Tables>(maps);
      return ReplyOf(bugs.empty()
                         ? ours(*last, SampleOf(request))
                         : UnwindByTables(**last, SampleOf(request), bugs));
    };
  };
  // Many unwinders cannot tell whether they have reached the root.
  suite.agree = [](const std::string& one, const std::string& other) {
    return one.substr(0, one.rfind(' ')) == other.substr(0, other.rfind(' '));
  };
  suite.samples = 400;
  return suite;
}

}  // namespace plumbline::targets::unwind
