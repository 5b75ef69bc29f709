#include "targets/linetable/recorded.h"

#include "support/format.h"
#include "targets/linetable/check.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

constexpr int kVectorVersion = 1;

// [START, END, LINE] or [START, END, LINE, END_LINE, COLUMN, END_COLUMN].
Answer ReadAnswer(const std::vector<JsonView>& range) {
  const auto field = [&](size_t i) -> std::optional<int64_t> {
    if (range[i].IsNull()) return std::nullopt;
    return range[i].Integer<int32_t>();
  };
  if (!field(2)) return {Answer::kNone};
  if (range.size() == 3) return Answer::Line(*field(2));
  return {Answer::kPosition, {*field(2), field(3), field(4), field(5)}};
}

// CPython's interfaces use -1 for "missing", so they cannot report that line.
Answer AsCPythonSays(Answer answer) {
  if (answer.has_line() && answer.place.line == -1) return {Answer::kNone};
  if (answer.place.end_line == -1) answer.place.end_line.reset();
  return answer;
}

Verdict Compare(const char* who, const std::vector<Answer>& answers,
                const Recorded& recorded) {
  for (size_t i = 0; i < recorded.answers.size(); ++i) {
    if (Agree(AsCPythonSays(answers.at(i)), recorded.answers[i])) continue;
    const int32_t offset = recorded.request.offsets[i];
    return Finding{
        Format("{} differs from CPython", who),
        Format("{} in {}, offset {}: got {}, wanted {}\n{}",
               recorded.origin.function, recorded.origin.file, offset,
               Explain(answers[i]), Explain(recorded.answers[i]),
               ExplainCommand(recorded.request, offset))};
  }
  return std::nullopt;
}

}  // namespace

Recorded ReadRecorded(int python, const JsonView& record) {
  Recorded recorded{
      {record["source"].String(), record["name"].String()},
      {python, record["first_line"].Integer<int32_t>(), record["table"].Hex()}};
  for (const JsonView& item : record["ranges"].Items()) {
    const std::vector<JsonView> range = item.Items();
    if (range.size() != 3 && range.size() != 6)
      item.Fail("expected 3 or 6 numbers");
    const Answer answer = ReadAnswer(range);
    const int64_t end = range[1].Integer<int32_t>();
    for (int64_t offset = range[0].Integer<int32_t>(); offset < end;
         offset += oracle::linetable::CodeUnit(python)) {
      recorded.request.offsets.push_back(static_cast<int32_t>(offset));
      recorded.answers.push_back(answer);
    }
  }
  return recorded;
}

Verdict CheckRecorded(const Recorded& recorded) {
  const Request& request = recorded.request;
  const Model model = request.ReadModel();
  if (model.damage) {
    return Finding{"the model calls a valid table malformed",
                   ExplainCommand(request, 0)};
  }
  const auto truths = Map(request.offsets, [&](int32_t offset) {
    return Truth(request, model, offset);
  });
  Verdict finding = Compare("the model", truths, recorded);
  if (!finding) finding = Compare("Lookup", AskLookup(request), recorded);
  if (!finding) finding = Compare("the C API", AskCLine(request), recorded);
  return finding;
}

std::vector<Recorded> LoadVectors(const std::string& root, int python) {
  const std::string path =
      Format("{}/corpus/linetable/vectors/{}.json", root, PythonName(python));
  const JsonView file = LoadJson(path);
  file.RequireVersion(kVectorVersion);
  std::vector<Recorded> cases;
  for (const JsonView& record : file["cases"].Items()) {
    Origin& origin = cases.emplace_back(ReadRecorded(python, record)).origin;
    if (const auto text = file["sources"].Find(origin.file))
      origin.text = text->String();
  }
  if (cases.empty()) file["cases"].Fail("it is empty");
  return cases;
}

}  // namespace plumbline::targets::linetable
