#include "targets/linetable/suite.h"

#include <algorithm>

#include "support/files.h"
#include "support/format.h"
#include "targets/linetable/check.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

std::string SourceText(const Origin& origin) {
  try {
    return origin.file.starts_with('/') ? ReadFile(origin.file) : origin.text;
  } catch (const InputError&) {
    return "";  // The excerpt is a courtesy; the table is the evidence.
  }
}

std::string SourceFact(const Origin& origin, const Request& request,
                       int32_t offset, const Answer& given,
                       const Answer& truth) {
  const std::string source = SourceText(origin);
  const std::vector<std::string_view> lines = SplitLines(source);
  const auto line_of = [](const Answer& answer) {
    return answer.has_line()
               ? std::clamp<int64_t>(answer.place.line, 0, INT32_MAX)
               : 0;
  };
  const int64_t first = request.first_line;
  const int64_t wanted = line_of(truth);
  const int64_t got = line_of(given);
  const int64_t centre = wanted > 0 ? wanted : got;
  std::set<int64_t> shown = {first, got, centre};
  for (int64_t near = std::max(centre - 3, first); near <= centre + 2; ++near)
    shown.insert(near);

  std::string text =
      Format("{}, offset {}: got {}, wanted {}{}\n", origin.function, offset,
             ToText(given), ToText(truth),
             origin.file.starts_with('/') ? ", in " + origin.file : "");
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

std::vector<Fact> FactsOf(const FuzzInput& table,
                          std::span<const int32_t> offsets,
                          std::string_view reply, const Origin* origin) {
  const Request& request = table.request;
  const std::optional<Damage>& damage = table.model.damage;
  std::vector<Fact> facts = {
      {"table",
       Format(
           "{} ({}{}; Python {}, first line {}, offset {}{})",
           request.table.empty() ? "empty" : Excerpt(ToHex(request.table), 80),
           Counted(request.table.size(), "byte"),
           damage ? Format(", {} at byte {}", damage->kind, damage->byte) : "",
           PythonName(request.python), request.first_line, offsets[0],
           offsets.size() > 1 ? " and more" : "")}};
  if (reply.empty()) return facts;
  const Answer got = ParseReply(reply, 1)[0];
  const Answer wanted = Truth(request, table.model, offsets[0]);
  facts.insert(facts.end(),
               {{"got", ToText(got)}, {"wanted", Explain(wanted)}});
  if (origin != nullptr && got.kind != Answer::kError)
    facts.push_back(
        {"source", SourceFact(*origin, request, offsets[0], got, wanted)});
  return facts;
}

}  // namespace plumbline::targets::linetable
