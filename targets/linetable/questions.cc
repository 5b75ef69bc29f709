#include "targets/linetable/questions.h"

#include <map>
#include <set>

#include "support/format.h"
#include "support/json_value.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/table_case.h"

namespace plumbline::targets::linetable {
namespace {

using oracle::linetable::CodeUnit;
using oracle::linetable::HasLnotab;
using oracle::linetable::HasLocations;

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

// These sources of the vectors were written to reach the formats' limits.
bool IsContrived(const Origin& origin) {
  static const std::set<std::string> contrived = {
      "back_gaps", "columns", "empty", "gaps", "large", "wide"};
  return contrived.contains(origin.file);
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

// Toward one offset, fewer entries, and first line 1.
std::vector<Reduction> TableQuestion::Reductions() const {
  std::vector<Reduction> ways;
  const auto add = [&](size_t parts, auto change) {
    const auto without = [this, change](size_t first, size_t count) -> CasePtr {
      Request smaller = request;
      change(first, first + count, smaller);
      if (smaller.offsets.empty() || smaller == request) return nullptr;
      return std::make_shared<TableQuestion>(smaller, smaller.ReadModel(),
                                             conventions);
    };
    ways.push_back({parts, without});
  };
  const auto model = std::make_shared<Model>(request.ReadModel());
  add(request.offsets.size(), [](size_t from, size_t to, Request& smaller) {
    Erase(smaller.offsets, from, to);
  });
  const bool uniform = IsPlain();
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

Bytes PlainTable(int python, size_t size) {
  const Bytes entry = HasLocations(python) ? Bytes{0xe8, 2} : Bytes{2, 1};
  Bytes table(size);
  for (size_t i = 0; i < size; ++i) table[i] = entry[i % 2];
  return table;
}

void AddQuestions(Request request, const std::shared_ptr<const Origin>& origin,
                  const Conventions& conventions, Source source,
                  std::vector<QuestionPtr>& questions) {
  const Model model = request.ReadModel();
  const std::vector<int32_t> telling =
      TellingOffsets(model, CodeUnit(request.python), kSampledRanges);
  std::set<int32_t> offsets(telling.begin(), telling.end());
  if (request.offsets.size() <= kMostOffsets)
    offsets.insert(request.offsets.begin(), request.offsets.end());

  std::map<const Topic*, std::vector<int32_t>> by_topic;
  for (const int32_t offset : offsets) {
    if (!model.damage || offset >= 0)
      by_topic[TopicOf(request, model, offset)].push_back(offset);
  }
  for (auto& [topic, asked] : by_topic) {
    request.offsets = std::move(asked);
    const auto question =
        std::make_shared<TableQuestion>(request, model, conventions, origin);
    question->source = source;
    question->is_everyday =
        origin && question->IsOrdinary() && !IsContrived(*origin);
    questions.push_back(question);
  }
}

}  // namespace plumbline::targets::linetable
