#include "targets/linetable/check.h"

#include <algorithm>

#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

// The liberties that the protocol and the conventions allow.
bool IsAllowed(const Model& model, int32_t offset, const Answer& got,
               const Answer& wanted, const Conventions& conventions) {
  if (conventions.exact) return false;
  if (model.damage && got.kind == Answer::kError) return true;
  if (wanted.kind == Answer::kError) return got.is_none();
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
    return got.has_line() ? Problem::kLinePastDamage : Problem::kWrongError;
  }
  if (offset < 0) return Problem::kNegativeOffset;
  if (wanted.kind == Answer::kNotCovered) return Problem::kPastEnd;
  if (FollowsNegativeLine(model, offset)) return Problem::kNegativeLine;
  if (got.is_none()) return Problem::kMissingLine;
  if (!got.has_line()) return Problem::kRefused;
  if (wanted.kind == Answer::kNoLine) return Problem::kLineWhereNone;
  return got.place.line == wanted.place.line ? Problem::kWrongPosition
                                             : Problem::kWrongLine;
}

}  // namespace

ProblemText Describe(Problem problem) {
  constexpr ProblemText kTexts[] = {
      {"wrong_line", "wrong line", ""},
      {"wrong_position", "right line, wrong end line or columns", ""},
      {"missing_line", "no line for an instruction that has one", ""},
      {"line_where_none", "a line for an instruction that has none", ""},
      {"valid_table_refused", "valid table refused", ""},
      {"negative_offset", "a negative offset does not give the first line",
       "--waive-negative-offsets"},
      {"past_end", "an offset past the table's end does not give none",
       "--waive-past-end"},
      {"negative_line", "wrong answer at or after a negative line",
       "--waive-negative-lines"},
      {"line_past_damage", "a cut or malformed table silently gives a line",
       ""},
      {"wrong_error", "damage is not reported as what and where it is", ""},
  };
  return kTexts[static_cast<size_t>(problem)];
}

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

void DropWaivedOffsets(Request& request, const Model& model,
                       const Conventions& conventions) {
  std::erase_if(request.offsets, [&](int32_t offset) {
    const Answer truth = Truth(request, model, offset);
    return (conventions.waive_negative_offsets && offset < 0) ||
           (conventions.waive_past_end && truth.kind == Answer::kNotCovered) ||
           (conventions.waive_negative_lines &&
            FollowsNegativeLine(model, offset));
  });
}

std::vector<Mismatch> Judge(const Request& request, const Model& model,
                            const std::vector<Answer>& answers,
                            const Conventions& conventions) {
  std::vector<Mismatch> mismatches;
  for (size_t i = 0; i < request.offsets.size(); ++i) {
    const int32_t offset = request.offsets[i];
    const Answer& got = answers.at(i);
    Answer wanted = Truth(request, model, offset);
    if (conventions.columns_from_one) {
      if (wanted.place.column) ++*wanted.place.column;
      if (wanted.place.end_column) ++*wanted.place.end_column;
    }
    if (!Agree(got, wanted) &&
        !IsAllowed(model, offset, got, wanted, conventions)) {
      mismatches.push_back(
          {Classify(model, offset, got, wanted), offset, got, wanted});
    }
  }
  return mismatches;
}

Verdict Check(const Request& request, const Model& model,
              const Implementation& implementation,
              const Conventions& conventions) {
  for (const Mismatch& mismatch :
       Judge(request, model, implementation(request), conventions)) {
    if (mismatch.problem == Problem::kLinePastDamage && !conventions.strict &&
        !conventions.exact) {
      continue;
    }
    const ProblemText text = Describe(mismatch.problem);
    if (IsPassedOver(text.summary)) continue;
    std::string detail =
        Format("at offset {}: got {}, wanted {}\n{}", mismatch.offset,
               Explain(mismatch.got), Explain(mismatch.wanted),
               ExplainCommand(request, mismatch.offset));
    if (!conventions.exact && !text.option.empty()) {
      detail += Format("\nIf that is on purpose, declare {}", text.option);
    }
    return Finding{std::string(text.summary), detail};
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
