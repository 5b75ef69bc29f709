#include "targets/linetable/check.h"

#include <algorithm>

#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

enum Problem : uint8_t {
  kWrongLine,
  kWrongPosition,
  kMissingLine,
  kLineWhereNone,
  kRefused,
  kNegativeOffset,
  kPastEnd,
  kNegativeLine,
  kLinePastDamage,
  kWrongError,
};

constexpr Symptom kSymptoms[] = {
    {"wrong_line", "wrong line"},
    {"wrong_position", "right line, wrong end line or columns"},
    {"missing_line", "no line for an instruction that has one"},
    {"line_where_none", "a line for an instruction that has none"},
    {"valid_table_refused", "valid table refused"},
    {"negative_offset", "a negative offset does not give the first line"},
    {"past_end", "an offset past the table's end does not give none"},
    {"negative_line", "wrong answer at or after a negative line"},
    {"line_past_damage", "a cut or malformed table silently gives a line"},
    {"wrong_error", "damage is not reported as what and where it is"}};

// The table's entries, with 0 for each end line and column of the long form.
Model WithoutColumns(Request request) {
  constexpr int kLongForm = 14;
  constexpr uint8_t kMore = 64;
  bool is_long = false;
  bool after_line = false;
  for (uint8_t& byte : request.table) {
    if (byte >= 128) {
      is_long = (byte >> 3 & 15) == kLongForm;
      after_line = false;
    } else if (after_line) {
      byte &= kMore;
    } else {
      after_line = is_long && byte < kMore;
    }
  }
  return request.ReadModel();
}

// The liberties that the protocol and the conventions allow.
bool IsAllowed(const Request& request, const Model& model, int32_t offset,
               const Answer& got, const Answer& wanted,
               const Conventions& conventions) {
  if (conventions.exact) return false;
  if (model.damage && got.kind == Answer::kError) return true;
  if (wanted.kind == Answer::kError) {
    if (!got.has_line()) return got.is_none();
    if (conventions.trusts_tables) return true;
    if (!oracle::linetable::HasLocations(request.python)) return false;
    // The damage may be only in a number that the answer does not give.
    const Model lines = WithoutColumns(request);
    const Range* range = lines.Find(offset);
    return range != nullptr &&
           (got.kind == Answer::kLine ||
            range->first_byte > model.damage->byte) &&
           (range->place || conventions.previous_line) &&
           range->running_line == got.place.line;
  }
  if (wanted.kind == Answer::kNoLine) {
    return conventions.previous_line && got.has_line() &&
           got.place.line == model.Find(offset)->running_line;
  }
  if (!wanted.has_line()) return false;
  // CPython itself cannot tell line -1 from none.
  if (got.is_none()) return wanted.place.line == -1;
  if (got.kind != Answer::kPosition || wanted.place.end_line != -1)
    return false;
  Place place = got.place;
  place.end_line = place.end_line.value_or(-1);
  return place == wanted.place;
}

Problem Classify(const Model& model, int32_t offset, const Answer& got,
                 const Answer& wanted) {
  if (wanted.kind == Answer::kError) {
    return got.has_line() ? kLinePastDamage : kWrongError;
  }
  if (offset < 0) return kNegativeOffset;
  if (wanted.kind == Answer::kNotCovered) return kPastEnd;
  if (FollowsNegativeLine(model, offset)) return kNegativeLine;
  if (got.is_none()) return kMissingLine;
  if (!got.has_line()) return kRefused;
  if (wanted.kind == Answer::kNoLine) return kLineWhereNone;
  return got.place.line == wanted.place.line ? kWrongPosition : kWrongLine;
}

}  // namespace

std::span<const Symptom> Symptoms() { return kSymptoms; }

Answer Truth(const Request& request, const Model& model, int32_t offset) {
  if (offset < 0) return Answer::Line(request.first_line);
  const Range* range = model.Find(offset);
  if (range == nullptr) {
    return {
        model.damage ? Answer::kError : Answer::kNotCovered, {}, model.damage};
  }
  if (!range->place) return {Answer::kNoLine};
  const bool full = oracle::linetable::HasLocations(request.python);
  return {full ? Answer::kPosition : Answer::kLine, *range->place};
}

bool FollowsNegativeLine(const Model& model, int32_t offset) {
  for (const Range& range : model.ranges) {
    if (range.start > offset) break;
    if (range.running_line < 0) return true;
  }
  return false;
}

Verdict Judge(const Request& request, const Model& model, int32_t offset,
              const Answer& got, const Conventions& conventions) {
  Answer wanted = Truth(request, model, offset);
  if (conventions.columns_from_one) {
    if (wanted.place.column) ++*wanted.place.column;
    if (wanted.place.end_column) ++*wanted.place.end_column;
  }
  if (Agree(got, wanted) ||
      IsAllowed(request, model, offset, got, wanted, conventions))
    return std::nullopt;
  return Finding{
      std::string(kSymptoms[Classify(model, offset, got, wanted)].summary),
      Format("at offset {}: got {}, wanted {}\n{}", offset, Explain(got),
             Explain(wanted), ExplainCommand(request, offset))};
}

Verdict Check(const Request& request, const Model& model,
              const Implementation& implementation,
              const Conventions& conventions) {
  const std::vector<Answer> answers = implementation(request);
  for (size_t i = 0; i < request.offsets.size(); ++i) {
    Verdict finding =
        Judge(request, model, request.offsets[i], answers.at(i), conventions);
    if (finding && !IsPassedOver(finding->cause)) return finding;
  }
  return std::nullopt;
}

std::vector<int32_t> TellingOffsets(const Model& model, int step,
                                    size_t ranges) {
  std::vector<int32_t> offsets;
  offsets.reserve(2 * std::min(ranges, model.ranges.size()) + 6);
  const auto add = [&](int64_t offset) {
    if (offset >= 0 && offset <= INT32_MAX) {
      offsets.push_back(static_cast<int32_t>(offset - offset % step));
    }
  };
  const size_t count = model.ranges.size();
  const size_t stride = count / ranges + 1;
  int64_t end = 0;
  for (size_t i = 0; i < count; ++i) {
    const Range& range = model.ranges[i];
    end = range.end == oracle::linetable::kEndless ? range.start : range.end;
    // Counted from the back, so that the last range is always among them.
    if ((count - 1 - i) % stride != 0) continue;
    add(range.start + step - 1);
    add(end - 1);
  }
  for (const int64_t offset :
       {int64_t{0}, end + step - 1, end + 2 * step, end + 1000}) {
    add(offset);
  }
  std::sort(offsets.begin(), offsets.end());
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  offsets.push_back(-step);
  return offsets;
}

std::string ExplainCommand(const Request& request, int32_t offset) {
  return Format("plumbline explain {} --python {} --first-line {} --offset {}",
                request.table.empty() ? "''" : "0x" + ToHex(request.table),
                PythonName(request.python), request.first_line, offset);
}

}  // namespace plumbline::targets::linetable
