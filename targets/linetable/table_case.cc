#include "targets/linetable/table_case.h"

#include "support/format.h"
#include "support/json_value.h"
#include "targets/linetable/check.h"
#include "targets/linetable/ours.h"
#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

Answer ReadExpected(const JsonView& view) {
  if (!view.IsString()) return Answer::Line(view.Integer<int32_t>());
  const std::optional<Answer> answer = ParseAnswer(view.String());
  if (!answer) {
    view.Fail(R"(expected a line, "LINE:END:COLUMN:END", "none" or "error")");
  }
  return *answer;
}

}  // namespace

Verdict TableCase::Check(std::string_view planted) const {
  Laws chosen = laws;
  // This one checks the model, not the decoder.
  if (chosen.OneIn(16)) {
    if (Verdict finding = CheckRoundTrip(input_)) return finding;
  }
  for (size_t i = 0; i < expected_.size(); ++i) {
    const int32_t offset = request().offsets[i];
    const Answer truth = Truth(request(), input_.model, offset);
    if (Agree(truth, expected_[i])) continue;
    return Finding{"the model differs from the recorded answer",
                   Format("at offset {}: the model says {}, the file {}",
                          offset, Explain(truth), Explain(expected_[i]))};
  }
  if (planted.empty()) return CheckOurs(request(), input_.model, chosen);
  Conventions conventions;
  conventions.strict = true;
  return linetable::Check(request(), input_.model,
                          FaultyDecoder(FindKnownFault(planted).fault),
                          conventions);
}

std::string TableCase::Describe() const {
  constexpr size_t kShownOffsets = 12;
  const std::optional<Damage>& damage = input_.model.damage;
  std::vector<std::string> answers;
  for (const int32_t offset : request().offsets) {
    if (answers.size() == kShownOffsets) {
      answers.emplace_back("...");
      break;
    }
    answers.push_back(Format("{} -> {}", offset,
                             ToText(Truth(request(), input_.model, offset))));
  }
  return Format(
      "Python {}, first line {}\ntable: {} ({}, {})\nright answers: {}\n",
      PythonName(request().python), request().first_line,
      request().table.empty() ? "-" : Excerpt(ToHex(request().table), 400),
      Counted(request().table.size(), "byte"),
      damage ? Format("malformed: {} at byte {}", damage->kind, damage->byte)
             : "valid",
      Join(answers, ", "));
}

Json TableCase::ToRegression() const {
  Json expected = Json::array();
  for (const int32_t offset : request().offsets) {
    const Answer truth = Truth(request(), input_.model, offset);
    expected.push_back(truth.kind == Answer::kLine ? Json(truth.place.line)
                                                   : Json(ToText(truth)));
  }
  const Json input = {{"python", PythonName(request().python)},
                      {"first_line", request().first_line},
                      {"table", ToHex(request().table)},
                      {"offsets", request().offsets}};
  return {{"input", input}, {"expected", expected}};
}

TableCase TableCase::FromRegression(const JsonView& file) {
  const JsonView input = file["input"];
  const auto python = ParsePythonVersion(input["python"].String());
  if (!python) input["python"].Fail("expected a version such as \"3.12\"");
  RequireKnownPython(*python);
  Request request{*python, input["first_line"].Integer<int32_t>(),
                  input["table"].Hex()};
  for (const JsonView& offset : input["offsets"].Items()) {
    request.offsets.push_back(offset.Integer<int32_t>());
  }
  std::vector<Answer> expected;
  for (const JsonView& answer : file["expected"].Items()) {
    expected.push_back(ReadExpected(answer));
  }
  if (expected.empty() || expected.size() != request.offsets.size()) {
    file["expected"].Fail("expected one answer per offset, and at least one");
  }
  Model model = request.ReadModel();
  return TableCase({std::move(request), std::move(model)}, std::move(expected));
}

}  // namespace plumbline::targets::linetable
