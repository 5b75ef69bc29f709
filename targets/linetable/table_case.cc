#include "targets/linetable/table_case.h"

#include "support/format.h"
#include "support/json_value.h"
#include "targets/linetable/check.h"
#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

using oracle::linetable::CodeUnit;
using oracle::linetable::HasLnotab;
using oracle::linetable::HasLocations;

Answer ReadExpected(const JsonView& view) {
  if (!view.IsString()) return Answer::Line(view.Integer<int32_t>());
  const std::optional<Answer> answer = ParseAnswer(view.String());
  if (!answer) {
    view.Fail(R"(expected a line, "LINE:END:COLUMN:END", "none" or "error")");
  }
  return *answer;
}

template <typename T>
void Erase(std::vector<T>& items, size_t from, size_t to) {
  items.erase(items.begin() + static_cast<ptrdiff_t>(from),
              items.begin() + static_cast<ptrdiff_t>(to));
}

// Takes out the entries [first, last], and keeps each offset on its
// instruction.
void DropEntries(const Model& model, size_t first, size_t last,
                 Request& request) {
  const Range& from = model.ranges[first];
  const Range& to = model.ranges[last];
  Erase(request.table, from.first_byte, to.first_byte + to.byte_count);
  // An lnotab's pair holds the width of the range before it.
  const bool lnotab = HasLnotab(request.python);
  const int64_t start = lnotab ? model.ranges[first - 1].start : from.start;
  const int64_t end = lnotab ? to.start : to.end;
  for (int32_t& offset : request.offsets) {
    if (offset >= end) offset = static_cast<int32_t>(offset - (end - start));
    offset -= offset % CodeUnit(request.python);
  }
}

void MoveToRangeStart(const Model& model, int unit, int32_t& offset) {
  const Range* range = model.Find(offset);
  const int64_t end = model.ranges.empty() ? 0 : model.ranges.back().end;
  const int64_t start = range != nullptr ? range->start : end;
  if (start < offset) offset = static_cast<int32_t>(start + start % unit);
}

}  // namespace

Verdict TableCase::Check(std::string_view planted) const {
  Laws chosen = laws;
  // This one checks the model, not the decoder.
  if (chosen.OneIn(16)) {
    if (Verdict finding = CheckRoundTrip(*input_)) return finding;
  }
  for (size_t i = 0; i < expected_.size(); ++i) {
    const int32_t offset = request().offsets[i];
    const Answer truth = Truth(request(), input_->model, offset);
    if (Agree(truth, expected_[i])) continue;
    return Finding{"the model differs from the recorded answer",
                   Format("at offset {}: the model says {}, the file {}",
                          offset, Explain(truth), Explain(expected_[i]))};
  }
  if (planted.empty()) return CheckOurs(request(), input_->model, chosen);
  return linetable::Check(request(), input_->model,
                          FaultyDecoder(FaultsIn(PlantingOf(planted))), {});
}

std::string TableCase::Describe() const {
  constexpr size_t kShownOffsets = 12;
  const std::optional<Damage>& damage = input_->model.damage;
  std::vector<std::string> answers;
  for (const int32_t offset : request().offsets) {
    if (answers.size() == kShownOffsets) {
      answers.emplace_back("...");
      break;
    }
    answers.push_back(Format("{} -> {}", offset,
                             ToText(Truth(request(), input_->model, offset))));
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
    const Answer truth = Truth(request(), input_->model, offset);
    expected.push_back(truth.kind == Answer::kLine ? Json(truth.place.line)
                                                   : Json(ToText(truth)));
  }
  const Json input = {{"python", PythonName(request().python)},
                      {"first_line", request().first_line},
                      {"table", ToHex(request().table)},
                      {"offsets", request().offsets}};
  return {{"input", input}, {"expected", expected}};
}

// Toward one offset, fewer entries, and first line 1.
std::vector<Reduction> TableCase::Reductions() const {
  const Request& request = input_->request;
  std::vector<Reduction> ways;
  const auto add = [&](size_t parts, auto change) {
    const auto without = [this, change](size_t first, size_t count) -> CasePtr {
      Request smaller = input_->request;
      change(first, first + count, smaller);
      if (smaller.offsets.empty() || smaller == input_->request) return nullptr;
      return std::make_shared<TableCase>(smaller);
    };
    ways.push_back({parts, without});
  };
  const Model* model = &input_->model;
  add(request.offsets.size(), [](size_t from, size_t to, Request& smaller) {
    Erase(smaller.offsets, from, to);
  });
  const bool uniform = IsLongAndPlain(request);
  if (uniform)
    add(1, [](size_t, size_t, Request& smaller) { smaller.offsets = {0}; });
  // An lnotab's first range has no entry. One of odd length has no ranges.
  const size_t lowest =
      HasLnotab(request.python) && !model->ranges.empty() ? 1 : 0;
  add(model->ranges.size() - lowest,
      [=](size_t from, size_t to, Request& smaller) {
        if (uniform && to + lowest < model->ranges.size()) return;
        DropEntries(*model, from + lowest, to + lowest - 1, smaller);
      });
  // The tail that the model could not read as entries. Pairs stay pairs.
  const size_t step = HasLocations(request.python) ? 1 : 2;
  add(model->damage ? request.table.size() / step : 0,
      [=](size_t from, size_t to, Request& smaller) {
        const size_t size = smaller.table.size();
        if (to == size / step) smaller.table.resize(size - (to - from) * step);
      });
  add(1, [](size_t, size_t, Request& smaller) { smaller.first_line = 1; });
  add(1, [=](size_t, size_t, Request& smaller) {
    if (smaller.offsets[0] > 0)
      MoveToRangeStart(*model, CodeUnit(smaller.python), smaller.offsets[0]);
  });
  return ways;
}

Bytes PlainTable(int python, size_t size) {
  const Bytes entry = HasLocations(python) ? Bytes{0xe8, 2} : Bytes{2, 1};
  Bytes table(size);
  for (size_t i = 0; i < size; ++i) table[i] = entry[i % 2];
  return table;
}

bool IsLongAndPlain(const Request& request) {
  return request.table.size() > 64 && request.table.size() % 2 == 0 &&
         request.table == PlainTable(request.python, request.table.size());
}

std::unique_ptr<Case> TableCase::FromRegression(const JsonView& file) {
  const JsonView input = file["input"];
  const auto python = ParsePythonVersion(input["python"].String());
  if (!python) input["python"].Fail("expected a version such as \"3.12\"");
  RequireKnownPython(*python);
  Request request{*python, input["first_line"].Integer<int32_t>(),
                  input["table"].Hex(), input["offsets"].Integers<int32_t>()};
  std::vector<Answer> expected = Map(file["expected"].Items(), ReadExpected);
  if (expected.empty() || expected.size() != request.offsets.size()) {
    file["expected"].Fail("expected one answer per offset, and at least one");
  }
  Model model = request.ReadModel();
  return std::make_unique<TableCase>(
      FuzzInput{std::move(request), std::move(model)}, std::move(expected));
}

}  // namespace plumbline::targets::linetable
