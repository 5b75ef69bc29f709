#include "harness/conform/questions.h"

#include <algorithm>
#include <map>

#include "harness/runtime/install.h"
#include "oracles/linetable/generator.h"
#include "targets/engine/regression.h"
#include "targets/linetable/check.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/table_case.h"

namespace plumbline::harness {
namespace {

namespace generator = oracle::linetable;
namespace subject = targets::linetable;
using subject::Request;

constexpr size_t kValidTables = 120;
constexpr size_t kMalformedTables = 100;
// A lookup costs the table's size, so past this many only some are asked.
constexpr size_t kMostOffsets = 300;
constexpr size_t kSampledRanges = 16;

// Asks the request's own offsets, and the telling ones.
void Add(Request request, const std::shared_ptr<const Origin>& origin,
         std::vector<Question>& questions) {
  const subject::Model model = request.ReadModel();
  std::vector<int32_t> offsets = subject::TellingOffsets(
      model, generator::CodeUnit(request.python), kSampledRanges);
  if (request.offsets.size() <= kMostOffsets) {
    offsets.insert(offsets.end(), request.offsets.begin(),
                   request.offsets.end());
  }
  std::sort(offsets.begin(), offsets.end());
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());

  std::map<Topic, std::vector<int32_t>> by_topic;
  for (const int32_t offset : offsets)
    by_topic[TopicOf(request, model, offset)].push_back(offset);
  for (auto& [topic, asked] : by_topic) {
    if (model.damage && topic == Topic::kNegativeOffset) continue;
    request.offsets = std::move(asked);
    questions.push_back({request, topic, origin});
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

void AddRegressions(int python, std::vector<Question>& questions) {
  for (const std::string& path :
       targets::RegressionFiles(DataRoot(), "linetable")) {
    const JsonView json = LoadJson(path);
    Request request = subject::TableCase::FromRegression(json).request();
    if (!subject::SameFormat(request.python, python)) continue;
    request.python = python;
    std::erase_if(request.offsets, [&](int32_t offset) {
      return offset % generator::CodeUnit(python) != 0;
    });
    Add(std::move(request), nullptr, questions);
  }
}

}  // namespace

Topic TopicOf(const Request& request, const subject::Model& model,
              int32_t offset) {
  if (offset < 0) return Topic::kNegativeOffset;
  if (model.damage) return Topic::kMalformed;
  const subject::Answer truth = Truth(request, model, offset);
  if (truth.kind == subject::Answer::kNotCovered) return Topic::kPastEnd;
  return subject::FollowsNegativeLine(model, offset) ? Topic::kNegativeLine
                                                     : Topic::kValid;
}

std::vector<Question> StandardQuestions(int python, uint64_t seed) {
  std::vector<Question> questions;
  // 3.0 to 3.5 have no vectors of their own.
  const int recorded_python = generator::HasWordcode(python) ? python : 207;
  subject::Vectors vectors = subject::LoadVectors(DataRoot(), recorded_python);
  for (subject::Recorded& recorded : vectors.cases) {
    recorded.request.python = python;
    Add(std::move(recorded.request),
        std::make_shared<Origin>(Origin{recorded.source, recorded.name,
                                        vectors.sources[recorded.source]}),
        questions);
  }
  Add({python, 7}, nullptr, questions);
  AddRegressions(python, questions);

  oracle::Random random(seed * 1000 + python);
  for (size_t i = 0; i < kValidTables; ++i) {
    Add(Generate(python, generator::Harm::kNever, 1 + i / 8, random), nullptr,
        questions);
  }
  for (size_t i = 0; i < kMalformedTables; ++i) {
    Request request =
        Generate(python, generator::Harm::kAlways, 1 + i / 16, random);
    if (request.ReadModel().damage) Add(std::move(request), nullptr, questions);
  }
  // Past the caps that real decoders have had, and past 16 bits.
  for (const size_t size : {4200, 8400, 66000}) {
    Request large = PlainTable(python, size);
    large.offsets.push_back(static_cast<int32_t>(size - 2));
    questions.push_back({std::move(large)});
  }
  return questions;
}

void AddRealCode(subject::Recorded recorded, std::vector<Question>& questions) {
  Add(std::move(recorded.request),
      std::make_shared<Origin>(Origin{recorded.source, recorded.name}),
      questions);
}

Request PlainTable(int python, size_t size) {
  const Bytes entry =
      generator::HasLocations(python) ? Bytes{0xe8, 2} : Bytes{2, 1};
  Request request{python, 1, {}, {0}};
  while (request.table.size() < size) {
    request.table.insert(request.table.end(), entry.begin(), entry.end());
  }
  return request;
}

}  // namespace plumbline::harness
