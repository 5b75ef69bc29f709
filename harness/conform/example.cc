#include "harness/conform/example.h"

#include "harness/report/environment.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/conformance/suite.h"
#include "targets/engine/regression.h"
#include "targets/engine/subject.h"

namespace plumbline::harness {

bool Example::Shrink(AdapterClient& adapter, const ConformOptions& options,
                     bool may_change,
                     const std::function<bool(const Example&)>& fails_alike) {
  constexpr double kShrinkSeconds = 2;
  constexpr double kHangSeconds = 0.15;
  const targets::Suite& suite = *options.subject->suite;
  const double timeout = reply.breakdown && reply.breakdown->timed_out
                             ? kHangSeconds
                             : options.timeout;
  Example smallest = *this;
  const auto fails = [&](const targets::CasePtr& input) {
    for (targets::Question& each : QuestionsOf(suite, input)) {
      if (each.variant != question.variant ||
          each.topic.words != question.topic.words ||
          suite.Waives(options.declared, each))
        continue;
      Example smaller = {std::move(each)};
      smaller.reply = adapter.AskOnce(smaller.question, timeout);
      if (!fails_alike(smaller)) continue;
      smallest = std::move(smaller);
      return true;
    }
    return false;
  };
  if (may_change && question.input)
    targets::Shrink(question.input(), fails,
                    kShrinkSeconds + (reply.breakdown ? 0 : timeout));
  adapter.Restart();  // The printed command will meet a fresh one.
  smallest.reply = adapter.AskOnce(smallest.question, options.timeout);
  if (!fails_alike(smallest)) return false;
  *this = std::move(smallest);
  return true;
}

bool Example::FindHistory(
    AdapterClient& adapter, const ConformOptions& options,
    std::span<const targets::Question* const> earlier,
    const std::function<bool(const Example&)>& fails_alike) {
  const auto fails_after = [&](std::span<const targets::Question* const> some) {
    adapter.Restart();
    for (const targets::Question* each : some) {
      if (adapter.AskOnce(*each, options.timeout).breakdown) return false;
    }
    if (!fails_alike({question, adapter.AskOnce(question, options.timeout)}))
      return false;
    history.assign(some.begin(), some.end());
    return true;
  };
  size_t too_few = 0;
  size_t enough = 1;
  for (; too_few < earlier.size() && !fails_after(earlier.last(enough));
       enough = std::min(2 * enough, earlier.size()))
    too_few = enough;
  if (history.empty()) return false;
  while (enough - too_few > 1) {
    const size_t middle = (too_few + enough) / 2;
    (fails_after(earlier.last(middle)) ? enough : too_few) = middle;
  }
  // Often the first of them is all that matters.
  fails_after(earlier.last(enough).first(1));
  return true;
}

std::vector<Fact> Example::Facts(const targets::Declared& declared) const {
  std::vector<Fact> facts =
      question.facts ? question.facts(reply.line)
                     : std::vector<Fact>{{"input", question.describe()}};
  if (reply.breakdown) {
    facts.push_back({"got", reply.breakdown->what});
    if (!reply.breakdown->errors.empty())
      facts.push_back({"stderr", reply.breakdown->errors});
  } else if (!question.facts) {
    facts.push_back({"problem", question.judge(reply.line, declared)->detail});
  }
  if (!reply.reason.empty())
    facts.push_back({"reason", Excerpt(reply.reason, 500)});
  return facts;
}

std::vector<Fact> Example::Reproducer(const ConformOptions& options) const {
  constexpr size_t kLongestEcho = 1000;
  const targets::Request& request = question.request;
  const std::string command = WithConventions(Inherited(kConventionsVariable),
                                              ShellCommand(options.adapter));
  const std::string words = ShellCommand(request.words);
  const bool echoes = words.size() <= kLongestEcho && history.empty();
  if (!request.files && echoes)
    return {{"repeat", Format("echo {} | {}", words, command)}};
  ScratchFolder folder;
  folder.Keep();
  std::vector<Fact> facts;
  if (!history.empty()) {
    facts.push_back({"note", "it fails only after " +
                                 Counted(history.size(), "earlier request") +
                                 ", which the command sends first"});
  } else if (question.input) {
    facts.push_back(
        {"keep",
         folder.Write("regression.json",
                      DumpRegression(*options.subject, *question.input(),
                                     {{"source", "conform"}}))});
  }
  const std::string path = request.files ? WriteFilesOf(*options.subject->suite,
                                                        request, folder.path())
                                         : "";
  if (echoes) {
    facts.push_back({"repeat", Format("echo {} {} | {}", words,
                                      ShellQuote(path), command)});
    return facts;
  }
  std::string lines;
  const auto add = [&](const targets::Question& each) {
    lines +=
        Join(each.request.words, " ") + (path.empty() ? "" : " " + path) + "\n";
  };
  for (const targets::Question* each : history) add(*each);
  add(question);
  facts.push_back(
      {"repeat",
       Format("{} < {}", command, ShellQuote(folder.Write("request", lines)))});
  return facts;
}

}  // namespace plumbline::harness
