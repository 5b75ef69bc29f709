#include "targets/linetable/suite.h"

#include <bit>

#include "targets/linetable/check.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/table_case.h"

namespace plumbline::targets::linetable {
namespace {

constexpr const char* kPreviousLineOption = "--previous-line";
constexpr const char* kColumnsFromOneOption = "--columns-from-1";
constexpr const char* kTrustsTables = "--trusts-tables";
constexpr const char* kMaxTableSize = "--max-table-size";
constexpr const char* kSampling = "--sampling";

// What a running program never has, as bits of an offset's kind.
constexpr std::array kWaivers = {"--waive-negative-offsets", "--waive-past-end",
                                 "--waive-negative-lines"};
constexpr std::array<Topic, 3> kOddTopics = {
    {{"negative_offset", "a negative offset"},
     {"past_end", "an offset past the table's end"},
     {"negative_line", "a negative line"}}};

unsigned KindOfOffset(const Model& model, int32_t offset) {
  if (offset < 0) return 1;
  return (!model.damage && model.Find(offset) == nullptr ? 2 : 0) |
         (FollowsNegativeLine(model, offset) ? 4 : 0);
}

// These sources of the vectors were written to reach the formats' limits.
bool IsContrived(const Origin& origin) {
  static const std::set<std::string> contrived = {
      "back_gaps", "columns", "empty", "gaps", "large", "wide"};
  return contrived.contains(origin.file);
}

bool IsWaived(const Request& request, unsigned kind, const Declared& declared) {
  for (size_t i = 0; i < kWaivers.size(); ++i) {
    if ((kind >> i & 1) != 0 &&
        (declared.contains(kWaivers[i]) || declared.contains(kSampling)))
      return true;
  }
  const auto most = declared.find(kMaxTableSize);
  return most != declared.end() &&
         request.table.size() > ParseNumber<size_t>(most->second);
}

Conventions ConventionsIn(const Declared& declared) {
  return {declared.contains(kPreviousLineOption),
          declared.contains(kColumnsFromOneOption),
          declared.contains(kTrustsTables)};
}

// Offsets of one kind.
struct Asked {
  std::shared_ptr<const FuzzInput> table;
  std::shared_ptr<const Origin> origin;
  unsigned kind = 0;
  std::vector<int32_t> offsets;

  [[nodiscard]] Verdict FirstWrong(std::string_view reply,
                                   const Declared& declared) const {
    const Conventions conventions = ConventionsIn(declared);
    const std::vector<Answer> answers = ParseReply(reply, offsets.size());
    for (size_t i = 0; i < offsets.size(); ++i) {
      if (Verdict finding = Judge(table->request, table->model, offsets[i],
                                  answers[i], conventions))
        return finding;
    }
    return std::nullopt;
  }

  // The clearest is a wrong line in a function. A plain table shrinks to a cap.
  [[nodiscard]] int ExampleRank(std::string_view reply) const {
    const Answer got = ParseReply(reply, 1)[0];
    if (!got.has_line() && IsLongAndPlain(table->request)) return 0;
    return 1 + (!got.has_line() ? 4 : 0) +
           (!origin || origin->function.starts_with('<') ? 2 : 0) +
           (got.place.line == table->request.first_line ? 1 : 0);
  }
};

// Its closures hold only a pointer, which costs a fuzzer no allocation.
Question QuestionOf(Asked what) {
  auto owner = std::make_shared<const Asked>(std::move(what));
  const Asked* asked = owner.get();
  const Request& request = asked->table->request;
  Question question = {
      .variant = PythonName(request.python),
      .topic = asked->table->model.damage
                   ? Topic{"malformed", "a malformed table", true}
               : asked->kind == 0 ? Topic{kValid.id, "a valid table"}
                                  : kOddTopics[std::countr_zero(asked->kind)],
      .judge =
          [asked](std::string_view reply, const Declared& declared) {
            return asked->FirstWrong(reply, declared);
          },
      .meaning =
          [](std::string_view reply) {
            return ToText(ParseReply(reply, 1)[0]);
          },
      .input =
          [asked] {
            Request own = asked->table->request;
            own.offsets = asked->offsets;
            return std::make_shared<TableCase>(own);
          },
      .contrived = !asked->origin || IsContrived(*asked->origin),
      .answers = asked->offsets.size(),
      .alone =
          [asked](size_t answer) {
            return QuestionOf({asked->table,
                               asked->origin,
                               asked->kind,
                               {asked->offsets[answer]}});
          },
      .waived =
          [asked](const Declared& declared) {
            return IsWaived(asked->table->request, asked->kind, declared);
          },
      .facts =
          [asked](std::string_view reply) {
            return FactsOf(*asked->table, asked->offsets, reply,
                           asked->kind == 0 ? asked->origin.get() : nullptr);
          },
      .example_rank =
          [asked](std::string_view reply) { return asked->ExampleRank(reply); },
      .state = std::move(owner)};
  std::vector<std::string>& words = question.request.words;
  words.reserve(3 + asked->offsets.size());
  words.push_back(question.variant);
  words.push_back(std::to_string(request.first_line));
  words.push_back(request.table.empty() ? "-" : ToHex(request.table));
  for (const int32_t offset : asked->offsets)
    words.push_back(std::to_string(offset));
  return question;
}

// Once shrunk, a table is one entry past the cap. No real cap is very small.
std::string CapBelow(const Question& example) {
  const size_t size = example.request.words[2].size() / 2;
  return size > 128 ? std::to_string(size - 2) : "";
}

}  // namespace

std::vector<Convention> AllConventions() {
  return {
      {kPreviousLineOption,
       "Accept the previous line for an instruction that has none"},
      {kColumnsFromOneOption, "Columns count from 1, not 0"},
      {kTrustsTables,
       "Accept any line at or past the damage in a malformed table"},
      {kWaivers[0], "Do not ask about negative offsets"},
      {kWaivers[1], "Do not ask about offsets that the table does not reach"},
      {kWaivers[2],
       "Do not ask about lines below 0, which only rewritten code has"},
      {kSampling,
       "Waive the three above: a sampling profiler asks only about running "
       "code"},
      {kMaxTableSize,
       "Do not ask about tables of more bytes than this",
       {},
       CapBelow},
      {kNulTerminated,
       "In the kit, put a NUL after each table, as a bytes object has"},
      {"--strict", "The default: a line from a malformed entry fails"}};
}

bool Passes(FuzzInput table, const Implementation& decoder,
            const Declared& declared) {
  std::erase_if(table.request.offsets, [&](int32_t offset) {
    return !declared.empty() &&
           IsWaived(table.request, KindOfOffset(table.model, offset), declared);
  });
  return !Check(table.request, table.model, decoder, ConventionsIn(declared));
}

std::vector<Question> QuestionsAbout(const Case& input) {
  const auto& table = static_cast<const TableCase&>(input);
  std::array<std::vector<int32_t>, 8> by_kind;
  for (const int32_t offset : table.request().offsets) {
    const unsigned kind = KindOfOffset(table.input()->model, offset);
    if (kind == 0) by_kind[0].reserve(table.request().offsets.size());
    by_kind[kind].push_back(offset);
  }
  std::vector<Question> questions;
  questions.reserve(3);
  for (unsigned kind = 0; kind < by_kind.size(); ++kind) {
    if (by_kind[kind].empty()) continue;
    questions.push_back(QuestionOf(
        {table.input(), table.origin, kind, std::move(by_kind[kind])}));
  }
  return questions;
}

}  // namespace plumbline::targets::linetable
