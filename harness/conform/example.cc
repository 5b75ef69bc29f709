#include "harness/conform/example.h"

#include <algorithm>
#include <set>

#include "harness/conform/shrink.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::harness {
namespace {

namespace subject = targets::linetable;
using subject::Mismatch;
using subject::Request;

constexpr double kShrinkSeconds = 2;
constexpr double kHangSecondsWhileShrinking = 0.15;
constexpr size_t kShownErrorLines = 12;

auto Rank(const Question& question, const Mismatch* mismatch) {
  const bool wrong_line =
      mismatch != nullptr && mismatch->problem == subject::Problem::kWrongLine;
  // A function shows a fault more plainly than a module's first instruction.
  const bool in_function =
      question.origin && !question.origin->function.starts_with('<');
  const bool past_first_line =
      wrong_line && mismatch->got.place.line != question.request.first_line;
  return std::tuple(question.topic != Topic::kValid, !wrong_line, !in_function,
                    !past_first_line, -question.request.python,
                    question.request.table.size());
}

// Shell text for the table, in which one entry over and over stays short.
std::string TableWord(const Request& request) {
  const Bytes& table = request.table;
  if (table.size() > 64 &&
      table == PlainTable(request.python, table.size()).table) {
    return Format("$(printf '{}%.0s' $(seq {}))",
                  ToHex(ByteView(table).first(2)), table.size() / 2);
  }
  return table.empty() ? "-" : ToHex(table);
}

std::string RepeatCommand(const Request& request, const std::string& adapter) {
  std::string offsets;
  for (const int32_t offset : request.offsets) offsets += Format(" {}", offset);
  return Format("echo {} {} {}{} | {}", PythonName(request.python),
                request.first_line, TableWord(request), offsets, adapter);
}

std::string TableFact(const Request& request) {
  const std::optional<subject::Damage> damage = request.ReadModel().damage;
  return Format(
      "{} ({}{}; Python {}, first line {}, offset {}{})",
      request.table.empty() ? "empty" : Excerpt(ToHex(request.table), 80),
      Counted(request.table.size(), "byte"),
      damage ? Format(", {} at byte {}", damage->kind, damage->byte) : "",
      PythonName(request.python), request.first_line, request.offsets[0],
      request.offsets.size() > 1 ? " and more" : "");
}

std::string SourceText(const Origin& origin) {
  try {
    return origin.file.starts_with('/') ? ReadFile(origin.file) : origin.text;
  } catch (const InputError&) {
    return "";  // The excerpt is a courtesy; the table is the evidence.
  }
}

std::string SourceFact(const Question& question, const Mismatch& mismatch) {
  const std::string source = SourceText(*question.origin);
  const std::vector<std::string_view> lines = SplitLines(source);
  const auto line_of = [](const subject::Answer& answer) {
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

std::string ErrorsFact(const std::string& errors) {
  std::vector<std::string> lines;
  for (const std::string_view line : Split(errors, "\r\n")) {
    if (line.starts_with("SUMMARY: ")) {  // A sanitizer's memory map follows.
      lines.resize(std::min(lines.size(), kShownErrorLines));
      break;
    }
    lines.push_back(Excerpt(line, 160));
  }
  // A panic names the fault first; a Python traceback, last.
  if (lines.size() > kShownErrorLines) {
    lines.erase(lines.begin() + kShownErrorLines - 4, lines.end() - 3);
    lines.insert(lines.end() - 3, "[...]");
  }
  return Join(lines, "\n");
}

class Examiner {
 public:
  Examiner(const Specimen& specimen, AdapterClient& adapter,
           const subject::Conventions& conventions, std::string id)
      : specimen_(specimen),
        adapter_(adapter),
        conventions_(conventions),
        id_(std::move(id)) {}

  // The request's failure, if it fails as the specimen does.
  std::optional<Specimen> Try(const Request& request, double timeout) {
    const subject::Model model = request.ReadModel();
    const Topic topic = TopicOf(request, model, request.offsets[0]);
    if (topic != specimen_.question.topic) return std::nullopt;
    const Reply reply = adapter_.AskOnce(request, timeout);
    if (reply.breakdown) {
      if (CauseOf(*reply.breakdown, topic).id != id_) return std::nullopt;
      return Specimen{{request}, std::nullopt, reply.breakdown};
    }
    for (const Mismatch& mismatch :
         Judge(request, model, reply.answers, conventions_)) {
      if (specimen_.mismatch &&
          mismatch.problem == specimen_.mismatch->problem &&
          specimen_.diagnosis->CauseOf(request, mismatch).id == id_) {
        return Specimen{{request}, mismatch};
      }
    }
    return std::nullopt;
  }

  std::optional<Specimen> Shrunk(Request request) {
    const bool hangs =
        specimen_.breakdown && specimen_.breakdown->kind == Breakdown::kHang;
    const double timeout =
        hangs ? kHangSecondsWhileShrinking : adapter_.timeout();
    const Request smaller = Shrink(
        std::move(request),
        [&](const Request& r) { return Try(r, timeout).has_value(); },
        Now() + kShrinkSeconds);
    adapter_.Restart();  // The printed command will meet a fresh one.
    return Try(smaller, adapter_.timeout());
  }

  // The smallest plain table that is refused, by bisection.
  std::optional<Specimen> SmallestRefused() {
    const Request& request = specimen_.question.request;
    size_t answered = specimen_.diagnosis->largest_answered() / 2;
    size_t refused = (request.table.size() + 1) / 2;
    const auto ask = [&](size_t entries) {
      return Try(PlainTable(request.python, 2 * entries), adapter_.timeout());
    };
    while (answered + 1 < refused) {
      const size_t middle = (answered + refused) / 2;
      (ask(middle) ? refused : answered) = middle;
    }
    return ask(refused);
  }

 private:
  const Specimen& specimen_;
  AdapterClient& adapter_;
  const subject::Conventions& conventions_;
  std::string id_;
};

}  // namespace

bool Clearer(const Question& question, const Mismatch* mismatch,
             const Specimen& than) {
  return Rank(question, mismatch) <
         Rank(than.question, than.mismatch ? &*than.mismatch : nullptr);
}

void WriteExample(const Specimen& specimen, AdapterClient& adapter,
                  const std::string& adapter_command,
                  const subject::Conventions& conventions,
                  FailureGroup& group) {
  Specimen shown = specimen;
  if (shown.mismatch) shown.question.request.offsets = {shown.mismatch->offset};
  Examiner examiner(specimen, adapter, conventions, group.id);
  const bool about_the_request =
      !specimen.breakdown || specimen.breakdown->kind < Breakdown::kNoFlush;
  std::optional<Specimen> smaller;
  if (group.id == kSizeCapId) smaller = examiner.SmallestRefused();
  if (smaller) {
    group.option = Format("--max-table-size {}",
                          smaller->question.request.table.size() - 2);
  } else if (about_the_request) {
    smaller = examiner.Shrunk(shown.question.request);
  }
  if (smaller) shown = *smaller;

  const Request& request = shown.question.request;
  group.example = {{"table", TableFact(request)}};
  if (shown.mismatch) {
    group.example.push_back({"got", ToText(shown.mismatch->got)});
    group.example.push_back({"wanted", Explain(shown.mismatch->wanted)});
  } else {
    group.example.push_back({"got", shown.breakdown->what});
    const std::string errors = ErrorsFact(shown.breakdown->errors);
    if (!errors.empty()) group.example.push_back({"stderr", errors});
  }
  if (about_the_request)
    group.example.push_back(
        {"repeat", RepeatCommand(request, adapter_command)});
  if (about_the_request && !smaller) {
    group.example.push_back({"note",
                             "a fresh adapter did not fail again when this was "
                             "shrunk: it may keep state between requests"});
  }
  if (specimen.mismatch && specimen.question.origin && group.id != kSizeCapId &&
      specimen.question.topic == Topic::kValid) {
    group.example.push_back(
        {"source", SourceFact(specimen.question, *specimen.mismatch)});
  }
}

}  // namespace plumbline::harness
