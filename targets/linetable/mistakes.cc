#include "targets/linetable/mistakes.h"

#include <algorithm>
#include <set>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::targets::linetable {
namespace {

// The clearest example is a wrong line, from source, in a small table.
std::vector<int64_t> Obscurity(const TableQuestion& question,
                               const Cause& cause, const Mismatch& mismatch) {
  const bool wrong_line = mismatch.problem == Problem::kWrongLine;
  // A function shows a fault more plainly than a module's first instruction.
  const bool in_function =
      question.origin && !question.origin->function.starts_with('<');
  const bool past_first_line =
      wrong_line && mismatch.got.place.line != question.request.first_line;
  std::vector<int64_t> rank;
  for (const bool clear :
       {cause.id != kSizeCapId || question.IsPlain(), question.IsOrdinary(),
        wrong_line, in_function, past_first_line}) {
    rank.push_back(clear ? 0 : 1);
  }
  rank.insert(rank.end(),
              {-question.request.python, std::ssize(question.request.table)});
  return rank;
}

std::string SourceText(const Origin& origin) {
  try {
    return origin.file.starts_with('/') ? ReadFile(origin.file) : origin.text;
  } catch (const InputError&) {
    return "";  // The excerpt is a courtesy; the table is the evidence.
  }
}

std::string SourceFact(const TableQuestion& question,
                       const Mismatch& mismatch) {
  const std::string source = SourceText(*question.origin);
  const std::vector<std::string_view> lines = SplitLines(source);
  const auto line_of = [](const Answer& answer) {
    return answer.has_line()
               ? std::clamp<int64_t>(answer.place.line, 0, INT32_MAX)
               : 0;
  };
  const int64_t first = question.request.first_line;
  const int64_t wanted = line_of(mismatch.wanted);
  const int64_t got = line_of(mismatch.got);
  const int64_t centre = wanted > 0 ? wanted : got;
  std::set<int64_t> shown = {first, got, centre};
  for (int64_t near = std::max(centre - 3, first); near <= centre + 2; ++near)
    shown.insert(near);

  std::string text = Format(
      "{}, offset {}: got {}, wanted {}{}\n", question.origin->function,
      mismatch.offset, ToText(mismatch.got), ToText(mismatch.wanted),
      question.origin->file.starts_with('/') ? ", in " + question.origin->file
                                             : "");
  for (const int64_t number : shown) {
    if (number < 1 || number > std::ssize(lines) ||
        Trim(lines[number - 1]).empty())
      continue;
    text += Format("{:>5} | {}{}\n", number, Excerpt(lines[number - 1], 72),
                   number == wanted ? "    <- wanted"
                   : number == got  ? "    <- got"
                                    : "");
  }
  return text;
}

}  // namespace

std::vector<Mistake> FindMistakes(const FaultModel& faults,
                                  const TableQuestion& question,
                                  std::string_view reply) {
  const Model model = question.request.ReadModel();
  std::vector<Mistake> mistakes;
  for (const Mismatch& mismatch : question.Mismatches(reply)) {
    Mistake mistake{faults.CauseOf(question, model, mismatch)};
    mistake.symptom = Describe(mismatch.problem).id;
    mistake.obscurity = Obscurity(question, mistake.cause, mismatch);
    const auto alike =
        std::find_if(mistakes.begin(), mistakes.end(), [&](const Mistake& old) {
          return old.cause.id == mistake.cause.id &&
                 old.obscurity == mistake.obscurity;
        });
    if (alike != mistakes.end()) {
      ++alike->count;
      continue;
    }
    Request one = question.request;
    one.offsets = {mismatch.offset};
    const auto alone = std::make_shared<TableQuestion>(
        std::move(one), model, question.conventions, question.origin);
    mistake.alone = alone;
    mistake.facts = {{"got", ToText(mismatch.got)},
                     {"wanted", Explain(mismatch.wanted)}};
    if (question.origin && question.IsOrdinary() &&
        mistake.cause.id != kSizeCapId) {
      mistake.source = [=] {
        return Fact{"source", SourceFact(*alone, mismatch)};
      };
    }
    mistakes.push_back(std::move(mistake));
  }
  return mistakes;
}

}  // namespace plumbline::targets::linetable
