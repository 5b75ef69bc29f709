#include "targets/linetable/request.h"

#include <algorithm>

#include "support/error.h"
#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

constexpr std::string_view kBlanks = " \t\r";
// An answer takes far more memory than its text, so only so many are held.
constexpr size_t kOffsetsAtOnce = 65536;

int32_t ReadNumber(std::string_view what, std::string_view word) {
  const std::optional<int32_t> number = ParseNumber<int32_t>(word);
  if (!number) {
    throw InputError(
        Format("the {} '{}' is not a 32-bit integer", what, Excerpt(word)));
  }
  return *number;
}

std::string Reply(std::string_view line, const Implementation& implementation) {
  const std::optional<int> python = ParsePythonVersion(TakeWord(line, kBlanks));
  if (!python || !IsKnownPython(*python)) return kUnsupported;
  const std::string_view first_line = TakeWord(line, kBlanks);
  const std::string_view hex = TakeWord(line, kBlanks);
  if (hex.empty())
    throw InputError("expected PYTHON FIRST_LINE TABLE OFFSET...");
  std::optional<Bytes> table = FromHex(hex == "-" ? "" : hex);
  if (!table)
    throw InputError(Format("the table '{}' is not hex, or -", Excerpt(hex)));
  Request request{*python, ReadNumber("first line", first_line),
                  std::move(*table)};
  std::string reply;
  for (line = Trim(line); !line.empty(); request.offsets.clear()) {
    while (!line.empty() && request.offsets.size() < kOffsetsAtOnce) {
      request.offsets.push_back(ReadNumber("offset", TakeWord(line, kBlanks)));
    }
    for (const Answer& answer : implementation(request)) {
      if (answer.kind == Answer::kUnsupported) return kUnsupported;
      reply.append(reply.empty() ? "" : " ").append(ToText(answer));
    }
  }
  return reply;
}

std::string FieldText(const std::optional<int64_t>& field) {
  return field ? std::to_string(*field) : "_";
}

}  // namespace

bool Agree(const Answer& a, const Answer& b) {
  if (a.has_line() && b.has_line()) {
    return a.kind == Answer::kPosition && b.kind == Answer::kPosition
               ? a.place == b.place
               : a.place.line == b.place.line;
  }
  if (a.kind == Answer::kNone || b.kind == Answer::kNone) {
    return a.is_none() && b.is_none();
  }
  return a.kind == b.kind && (!a.damage || !b.damage || a.damage == b.damage);
}

std::string ToText(const Answer& answer) {
  const Place& place = answer.place;
  if (answer.kind == Answer::kLine) return std::to_string(place.line);
  if (answer.kind == Answer::kPosition) {
    return Format("{}:{}:{}:{}", place.line, FieldText(place.end_line),
                  FieldText(place.column), FieldText(place.end_column));
  }
  if (answer.is_none()) return "none";
  return answer.kind == Answer::kError ? "error" : "unsupported";
}

std::string Explain(const Answer& answer) {
  if (answer.kind == Answer::kNoLine) return "none (no line)";
  if (answer.kind == Answer::kNotCovered) return "none (not covered)";
  if (!answer.damage) return ToText(answer);
  return Format("error ({}, byte {})", answer.damage->kind,
                answer.damage->byte);
}

std::optional<Answer> ParseAnswer(std::string_view word) {
  if (word == "none") return Answer{Answer::kNone};
  if (word == "error") return Answer{Answer::kError};
  if (word == "unsupported") return Answer{Answer::kUnsupported};
  const auto parse = [](std::string_view digits) -> std::optional<int64_t> {
    // A huge line is a wrong answer, not nonsense.
    if (const auto number = ParseNumber<int64_t>(digits)) return number;
    if (digits.size() > 1 &&
        digits.find_first_not_of("0123456789", digits[0] == '-' ? 1 : 0) ==
            std::string_view::npos) {
      return digits[0] == '-' ? INT64_MIN : INT64_MAX;
    }
    return std::nullopt;
  };
  if (const auto line = parse(word)) return Answer::Line(*line);

  const std::vector<std::string_view> parts = Split(word, ":");
  if (parts.size() != 4 || std::count(word.begin(), word.end(), ':') != 3) {
    return std::nullopt;
  }
  for (const std::string_view part : parts) {
    if (part != "_" && !parse(part)) return std::nullopt;
  }
  // co_positions() gives four missing fields for an instruction with no line.
  if (parts[0] == "_") return Answer{Answer::kNone};
  return Answer{
      Answer::kPosition,
      {*parse(parts[0]), parse(parts[1]), parse(parts[2]), parse(parts[3])}};
}

std::vector<Answer> ParseReply(std::string_view line, size_t offsets) {
  std::vector<Answer> answers;
  size_t words = 0;
  for (std::string_view word; !(word = TakeWord(line, kBlanks)).empty();) {
    const std::optional<Answer> answer = ParseAnswer(word);
    if (!answer)
      throw InputError(Format("'{}' is not an answer", Excerpt(word, 30)));
    if (words++ < offsets) answers.push_back(*answer);
  }
  if (words == 1 && answers.at(0).kind == Answer::kUnsupported) {
    answers.resize(offsets, {Answer::kUnsupported});
  } else if (words != offsets) {
    throw InputError(Format("{} for {}", Counted(words, "answer"),
                            Counted(offsets, "offset")));
  }
  return answers;
}

Solver SolverOf(Implementation implementation) {
  return [implementation =
              std::move(implementation)](const targets::Request& request) {
    const std::string line = Join(request.words, " ");
    try {
      return Reply(line, implementation);
    } catch (const InputError& error) {
      // One for each offset, so that replies stay in step.
      std::string reply = kError;
      std::string_view rest = line;
      for (size_t word = 0; !TakeWord(rest, kBlanks).empty(); ++word) {
        if (word > 3) reply += " error";
      }
      throw BadRequest(error, reply);
    }
  };
}

}  // namespace plumbline::targets::linetable
