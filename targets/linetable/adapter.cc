#include "targets/linetable/adapter.h"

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

}  // namespace

Server TableServer(Implementation implementation) {
  return [implementation = std::move(implementation)](std::string_view line) {
    if (line.starts_with("\ufeff")) line.remove_prefix(3);
    try {
      return Served{Reply(line, implementation)};
    } catch (const InputError& error) {
      // One for each offset, so that replies stay in step.
      Served served{"error", error.what()};
      for (size_t word = 0; !TakeWord(line, kBlanks).empty(); ++word) {
        if (word > 3) served.reply += " error";
      }
      return served;
    }
  };
}

}  // namespace plumbline::targets::linetable
