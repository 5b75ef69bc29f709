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
  if (may_change)
    targets::Shrink(question.input(), fails,
                    kShrinkSeconds + (reply.breakdown ? 0 : timeout));
  adapter.Restart();  // The printed command will meet a fresh one.
  smallest.reply = adapter.AskOnce(smallest.question, options.timeout);
  if (!fails_alike(smallest)) return false;
  *this = std::move(smallest);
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
  std::string words = ShellCommand(request.words);
  if (!request.files && words.size() <= kLongestEcho)
    return {{"repeat", Format("echo {} | {}", words, command)}};
  ScratchFolder folder;
  folder.Keep();
  const Fact keep = {
      "keep", folder.Write("regression.json",
                           DumpRegression(*options.subject, *question.input(),
                                          {{"source", "conform"}}))};
  if (!request.files) {
    const std::string file =
        folder.Write("request", Join(request.words, " ") + "\n");
    return {keep, {"repeat", Format("{} < {}", command, ShellQuote(file))}};
  }
  const std::string path =
      WriteFilesOf(*options.subject->suite, request, folder.path());
  return {
      keep,
      {"repeat", Format("echo {} {} | {}", words, ShellQuote(path), command)}};
}

}  // namespace plumbline::harness
