#include "harness/fuzz/require.h"
#include "support/error.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

// Any reply is refused, or has one answer per offset, each of which says what
// its word says.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view line = AsText({data, size});
  const std::vector<std::string_view> words = Split(line, " \t\r");
  for (const size_t offsets : {size_t{1}, size_t{2}, words.size() + 1,
                               std::max<size_t>(words.size(), 1)}) {
    std::vector<Answer> answers;
    try {
      answers = ParseReply(line, offsets);
    } catch (const InputError& error) {
      harness::Require(!Contains(error.what(), "\x1b"),
                       "a refusal is safe to print", line);
      continue;
    }
    harness::Require(answers.size() == offsets &&
                         (words.size() == offsets || words[0] == "unsupported"),
                     "one answer per offset", line);
    for (size_t i = 0; i < words.size(); ++i) {
      const Answer& answer = answers[i];
      harness::Require(Agree(ParseReply(ToText(answer), 1)[0], answer),
                       "it reads back", line);
      harness::Require(
          answer.has_line()
              ? answer.place.line ==
                    std::strtoll(std::string(words[i]).c_str(), nullptr, 10)
              : words[i] == ToText(answer) || words[i].starts_with("_:"),
          "it is what was written", line);
    }
  }
  return 0;
}

}  // namespace plumbline::targets::linetable
