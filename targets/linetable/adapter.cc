#include "targets/linetable/adapter.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "support/error.h"
#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

int32_t ReadNumber(std::string_view what, std::string_view word) {
  const std::optional<int32_t> number = ParseNumber<int32_t>(word);
  if (!number) {
    throw InputError(
        Format("the {} '{}' is not a 32-bit integer", what, Excerpt(word)));
  }
  return *number;
}

std::string Reply(const std::vector<std::string_view>& words,
                  const Implementation& implementation) {
  const std::optional<int> python = ParsePythonVersion(words[0]);
  if (!python || !IsKnownPython(*python)) return "unsupported";
  if (words.size() < 3)
    throw InputError("expected PYTHON FIRST_LINE TABLE OFFSET...");
  const std::optional<Bytes> table = FromHex(words[2] == "-" ? "" : words[2]);
  if (!table) {
    throw InputError(
        Format("the table '{}' is not hex, or -", Excerpt(words[2])));
  }
  Request request{*python, ReadNumber("first line", words[1]), *table};
  for (size_t i = 3; i < words.size(); ++i) {
    request.offsets.push_back(ReadNumber("offset", words[i]));
  }
  std::string reply;
  for (const Answer& answer : implementation(request)) {
    if (answer.kind == Answer::kUnsupported) return "unsupported";
    reply.append(reply.empty() ? "" : " ").append(ToText(answer));
  }
  return reply;
}

}  // namespace

int ServeAdapter(const Implementation& implementation) {
  int status = 0;
  char* buffer = nullptr;
  size_t capacity = 0;
  ssize_t size = 0;
  for (size_t number = 1; (size = getline(&buffer, &capacity, stdin)) > 0;
       ++number) {
    std::string_view line(buffer, size);
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    const std::vector<std::string_view> words = Split(line, " \t\r\n");
    if (words.empty()) continue;
    std::string reply = "error";
    try {
      reply = Reply(words, implementation);
    } catch (const InputError& error) {
      PrintNote(Format("request {}: {}", number, error.what()));
      for (size_t i = 4; i < words.size(); ++i) reply += " error";
      status = 2;
    }
    Print(reply + "\n");
  }
  std::free(buffer);
  return status;
}

}  // namespace plumbline::targets::linetable
