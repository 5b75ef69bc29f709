#include "targets/linetable/questions.h"

#include <algorithm>
#include <map>

#include "oracles/linetable/generator.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/reductions.h"
#include "targets/linetable/table_case.h"

namespace plumbline::targets::linetable {
namespace {

namespace generator = oracle::linetable;

constexpr size_t kValidTables = 120;
constexpr size_t kMalformedTables = 100;
// A lookup costs the table's size, so past this many only some are asked.
constexpr size_t kMostOffsets = 300;
constexpr size_t kSampledRanges = 16;

constexpr Topic kTopics[] = {{"valid", "a valid table"},
                             {"negative_line", "a negative line"},
                             {"negative_offset", "a negative offset"},
                             {"past_end", "an offset past the table's end"},
                             {"malformed", "a malformed table"}};

const Topic* TopicOf(const Request& request, const Model& model,
                     int32_t offset) {
  if (offset < 0) return &kTopics[2];
  if (model.damage) return &kTopics[4];
  if (Truth(request, model, offset).kind == Answer::kNotCovered)
    return &kTopics[3];
  return &kTopics[FollowsNegativeLine(model, offset) ? 1 : 0];
}

// `size` is even.
Bytes PlainTable(int python, size_t size) {
  const Bytes entry =
      generator::HasLocations(python) ? Bytes{0xe8, 2} : Bytes{2, 1};
  Bytes table(size);
  for (size_t i = 0; i < size; ++i) table[i] = entry[i % 2];
  return table;
}

// Asks the request's own offsets, and the telling ones.
void Add(Request request, const std::shared_ptr<const Origin>& origin,
         const Conventions& conventions, std::vector<QuestionPtr>& questions) {
  const Model model = request.ReadModel();
  std::vector<int32_t> offsets = TellingOffsets(
      model, generator::CodeUnit(request.python), kSampledRanges);
  if (request.offsets.size() <= kMostOffsets) {
    offsets.insert(offsets.end(), request.offsets.begin(),
                   request.offsets.end());
  }
  std::sort(offsets.begin(), offsets.end());
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());

  std::map<const Topic*, std::vector<int32_t>> by_topic;
  for (const int32_t offset : offsets) {
    if (!model.damage || offset >= 0)
      by_topic[TopicOf(request, model, offset)].push_back(offset);
  }
  for (auto& [topic, asked] : by_topic) {
    request.offsets = std::move(asked);
    questions.push_back(
        std::make_shared<TableQuestion>(request, model, conventions, origin));
  }
}

Request Generate(int python, generator::Harm harm, size_t records,
                 oracle::Random& random) {
  const Bytes choices =
      random.Bytes(generator::kHeaderSize + records * generator::kRecordSize);
  generator::Generated generated = Generate(
      python, generator::Scale::kPlausible, harm, oracle::Choices(choices));
  return {python, generated.first_line, std::move(generated.table)};
}

TableCase CaseOf(const Request& request) {
  return TableCase({request, request.ReadModel()});
}

}  // namespace

TableQuestion::TableQuestion(Request asked, const Model& model,
                             const Conventions& declared,
                             std::shared_ptr<const Origin> from)
    : request(std::move(asked)),
      conventions(declared),
      origin(std::move(from)) {
  topic = *TopicOf(request, model, request.offsets[0]);
  const size_t all = request.offsets.size();
  DropWaivedOffsets(request, model, conventions);
  answers = request.table.size() > conventions.max_table_size
                ? 0
                : request.offsets.size();
  waived = all - answers;
}

Verdict TableQuestion::Check(std::string_view planted) const {
  return CaseOf(request).Check(planted);
}
std::string TableQuestion::Describe() const {
  return CaseOf(request).Describe();
}
Json TableQuestion::ToRegression() const {
  return CaseOf(request).ToRegression();
}

std::vector<Reduction> TableQuestion::Reductions() const {
  return ReductionsOf(request, IsPlain(), [this](const Request& smaller) {
    return std::make_shared<TableQuestion>(smaller, smaller.ReadModel(),
                                           conventions);
  });
}

bool TableQuestion::IsPlain() const {
  return request.table.size() > 64 && request.table.size() % 2 == 0 &&
         request.table == PlainTable(request.python, request.table.size());
}

std::string TableQuestion::ShellWords() const {
  if (!IsPlain()) return Line();
  return ReplaceAll(Line(), ToHex(request.table),
                    Format("$(printf '{}%.0s' $(seq {}))",
                           ToHex(ByteView(request.table).first(2)),
                           request.table.size() / 2));
}

Fact TableQuestion::Summary() const {
  const std::optional<Damage> damage = request.ReadModel().damage;
  return {
      "table",
      Format(
          "{} ({}{}; Python {}, first line {}, offset {}{})",
          request.table.empty() ? "empty" : Excerpt(ToHex(request.table), 80),
          Counted(request.table.size(), "byte"),
          damage ? Format(", {} at byte {}", damage->kind, damage->byte) : "",
          PythonName(request.python), request.first_line, request.offsets[0],
          request.offsets.size() > 1 ? " and more" : "")};
}

bool TableQuestion::IsRight(std::string_view reply) const {
  return Mismatches(reply).empty();
}

std::vector<Mismatch> TableQuestion::Mismatches(std::string_view reply) const {
  return Judge(request, request.ReadModel(), ParseReply(reply, answers),
               conventions);
}

std::vector<QuestionPtr> StandardQuestions(int python,
                                           const Conventions& conventions,
                                           const std::string& root,
                                           uint64_t seed) {
  std::vector<QuestionPtr> questions;
  const auto add = [&](Request request) {
    Add(std::move(request), nullptr, conventions, questions);
  };
  const auto add_plain = [&](int32_t size, std::vector<int32_t> offsets) {
    const Request request{python, 1, PlainTable(python, size),
                          std::move(offsets)};
    questions.push_back(std::make_shared<TableQuestion>(
        request, request.ReadModel(), conventions));
  };
  add_plain(2, {0});
  // 3.0 to 3.5 have no vectors of their own.
  Vectors vectors =
      LoadVectors(root, generator::HasWordcode(python) ? python : 207);
  for (Recorded& recorded : vectors.cases) {
    recorded.request.python = python;
    const std::string& text = vectors.sources[recorded.source];
    AddRecorded(std::move(recorded), text, conventions, questions);
  }
  add({python, 7});
  for (const std::string& path : RegressionFiles(root, "linetable")) {
    Request request = TableCase::FromRegression(LoadJson(path)).request();
    if (FirstOfFormat(request.python) != FirstOfFormat(python)) continue;
    request.python = python;
    std::erase_if(request.offsets, [&](int32_t offset) {
      return offset % generator::CodeUnit(python) != 0;
    });
    add(std::move(request));
  }
  oracle::Random random(seed * 1000 + python);
  for (size_t i = 0; i < kValidTables; ++i) {
    add(Generate(python, generator::Harm::kNever, 1 + i / 8, random));
  }
  for (size_t i = 0; i < kMalformedTables; ++i) {
    Request request =
        Generate(python, generator::Harm::kAlways, 1 + i / 16, random);
    if (request.ReadModel().damage) add(std::move(request));
  }
  // Past the caps that real decoders have had, and past 16 bits.
  for (const int32_t size : {4200, 8400, 66000}) add_plain(size, {0, size - 2});
  return questions;
}

void AddRecorded(Recorded recorded, const std::string& text,
                 const Conventions& conventions,
                 std::vector<QuestionPtr>& questions) {
  Add(std::move(recorded.request),
      std::make_shared<Origin>(Origin{recorded.source, recorded.name, text}),
      conventions, questions);
}

}  // namespace plumbline::targets::linetable
