#include "harness/conform/conform.h"

#include <algorithm>
#include <filesystem>

#include "harness/conform/examination.h"
#include "harness/conform/example.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/engine/regression.h"

namespace plumbline::harness {
namespace {

using targets::Given;
using Asked = Examination::Asked;

// A wrong answer, or a question that got none.
struct Wrong {
  const Asked* asked;
  size_t answer;
  std::string_view reply;
  const targets::Cause* cause;
  Fate fate = Fate::kNewQuestion;

  [[nodiscard]] Example ToExample() const {
    if (asked->reply.breakdown) return {asked->question, asked->reply};
    return {asked->question.Alone(answer),
            {.line = std::string(reply), .reason = asked->reply.reason}};
  }
};

// A reason, with `_` for what differs from one input to the next: numbers,
// addresses and paths.
std::string GistOf(std::string_view reason) {
  std::vector<std::string_view> words;
  for (const std::string_view word : Split(reason, " \t\r")) {
    if (word.find_first_of("0123456789/") == std::string_view::npos) {
      words.push_back(word);
    } else if (words.empty() || words.back() != "_") {
      words.emplace_back("_");
    }
  }
  return Excerpt(Join(words, " "), 200);
}

// Names the causes of what an examination found, and makes the report.
class Grading : public std::enable_shared_from_this<Grading> {
 public:
  explicit Grading(ConformOptions options) : options_(std::move(options)) {}

  Conformance Run() {
    Diagnose();
    for (const Asked& each : examination_.asked) AddWrongAnswers(each);
    AddUnsupported();
    const std::vector<Fate> fates =
        options_.known != nullptr
            ? options_.known->Match(findings_, report_)
            : std::vector(findings_.failures.size(), Fate::kNewQuestion);
    for (size_t i = 0; i < wrong_.size(); ++i) Count(wrong_[i], fates[i]);
    for (size_t i = wrong_.size(); i < fates.size(); ++i) {
      report_
          .Group({"unsupported", "a version that is required is not supported"})
          .Count(findings_.failures[i].variant)
          .known = fates[i] == Fate::kListed ? 1 : 0;
    }
    for (const auto& [index, failures] : to_show_)
      Show(failures, report_.groups[index]);
    const auto rank = [&](const FailureGroup& group) {
      return std::tuple(!group.Fails(), !group.option.empty(),
                        -report_.Share(group).value_or(std::pair(0, "")).first,
                        ~group.Total());
    };
    std::ranges::stable_sort(report_.groups, {}, rank);
    progress_.Clear();
    examination_.adapter.reset();
    return {std::move(report_), std::move(findings_)};
  }

 private:
  // Variants that may each have code of their own are diagnosed apart.
  [[nodiscard]] std::string KeyOf(const targets::Question& question) const {
    return suite_.family_of ? question.variant : "";
  }

  // From the suite alone, so that its names hold whatever else is asked.
  void Diagnose() {
    std::map<std::string, std::vector<targets::Exchange>> exchanges;
    for (const auto& [question, reply, in_suite] : examination_.asked) {
      auto& its = exchanges[KeyOf(question)];
      if (in_suite && !reply.breakdown)
        its.push_back({&question, reply.line, reply.right});
    }
    for (const auto& [key, its] : exchanges) {
      progress_.Show(Format("naming causes {}", key));
      diagnoses_.try_emplace(key, *options_.subject, options_.declared, its);
    }
  }

  const targets::Cause* Kept(const targets::Cause& cause) {
    return &causes_.try_emplace(cause.id + cause.summary, cause).first->second;
  }

  targets::Cause CauseOf(const Given& given, std::string_view reason) {
    // A reason may quote a name, which its gist keeps.
    constexpr size_t kMostReasons = 20;
    targets::Cause cause = diagnoses_.at(KeyOf(given.question)).CauseOf(given);
    if (reason.empty()) return cause;
    cause.reason = GistOf(reason);
    if (reasons_.size() < kMostReasons) reasons_.insert(cause.reason);
    if (!reasons_.contains(cause.reason)) cause.reason = "(other reasons)";
    cause.summary += ": " + cause.reason;
    return cause;
  }

  void AddWrongAnswers(const Asked& asked) {
    const auto& [question, reply, in_suite] = asked;
    const bool pins = in_suite && options_.known != nullptr;
    std::vector<std::string> ids =
        pins ? ids_.Of(question) : std::vector<std::string>(question.answers);
    findings_.asked.insert(ids.begin(), ids.end());
    if (reply.breakdown) {
      wrong_.push_back(
          {&asked, 0, "", Kept(reply.breakdown->CauseOn(question.topic))});
      findings_.failures.push_back({.variant = question.variant,
                                    .cause = wrong_.back().cause->id,
                                    .question = ids[0],
                                    .beyond = !in_suite});
    }
    if (reply.breakdown || reply.right) return;
    progress_.Show(Format("naming causes {}", question.variant));
    const std::vector<std::string_view> answers =
        question.AnswersIn(reply.line);
    const Reply again =
        pins ? examination_.adapter->AskOnce(question, options_.timeout)
             : reply;
    const auto repeated =
        question.AnswersIn(again.breakdown ? reply.line : again.line);
    for (size_t i = 0; i < answers.size(); ++i) {
      const Given given(question.Alone(i), answers[i], options_.declared);
      if (!given.finding) continue;
      const Wrong& wrong = wrong_.emplace_back(
          Wrong{&asked, i, answers[i], Kept(CauseOf(given, reply.reason))});
      Failure& failure = findings_.failures.emplace_back(Failure{
          question.variant, wrong.cause->id,
          suite_.IdOf(suite_.SymptomOf(question, *given.finding)), ids[i]});
      failure.beyond = !in_suite;
      if (pins && given.question.MeaningOf(repeated[i]) == given.meaning)
        failure.reply = Fingerprint(given.meaning).substr(10);
      failure.culprit = [self = shared_from_this(),
                         &wrong](const std::set<std::string>& bugs) {
        const auto* bug = self->twins_.Culprit(
            {bugs.begin(), bugs.end()}, self->GivenOf(wrong.ToExample()));
        return bug == nullptr ? "" : bug->name;
      };
    }
  }

  // These come last among the failures.
  void AddUnsupported() {
    for (const targets::PlantedBug* bug : twins_.suspects())
      findings_.planted_bugs.insert(bug->name);
    std::vector<std::string> required = suite_.Required(options_.declared);
    std::set<std::string> answered;
    for (const Asked& each : examination_.asked) {
      if (!each.reply.breakdown) answered.insert(each.question.variant);
    }
    if (required.empty() && !answered.empty()) answered.insert(kAnyVariant);
    findings_.sought = [answered](const KnownFailure& entry) {
      return !entry.beyond && answered.contains(entry.variant);
    };
    // A version that has known failures was supported once.
    if (options_.known != nullptr)
      Append(required, Map(options_.known->Entries(), &KnownFailure::variant));
    for (const VersionRow& row : report_.rows) {
      if (row.state == VersionRow::kUnsupported &&
          IsAmong(row.variant, required))
        findings_.failures.push_back({row.variant, "unsupported"});
    }
  }

  [[nodiscard]] Given GivenOf(const Example& example) const {
    return {example.question, example.reply.line, options_.declared};
  }

  void Count(Wrong& wrong, Fate fate) {
    const targets::Question& question = wrong.asked->question;
    if (fate == Fate::kListed || fate == Fate::kUndecided) {
      for (VersionRow& row : report_.rows) {
        if (row.variant == question.variant) --row.checked, ++row.skipped;
      }
      return;
    }
    wrong.fate = fate;
    FailureGroup& group = report_.Group(*wrong.cause);
    FailureGroup::Cell& cell = group.Count(question.variant);
    if (question.ordinary())
      cell.ordinary += wrong.asked->reply.breakdown ? question.answers : 1;
    if (fate == Fate::kKnown) {
      ++cell.known;
    } else {
      to_show_[&group - report_.groups.data()].push_back(&wrong);
    }
  }

  // The lowest makes the clearest example.
  static auto ExampleRank(const Wrong& wrong) {
    const Example example = wrong.ToExample();
    const targets::Question& question = example.question;
    return std::tuple(question.topic.id != targets::kValid.id,
                      question.example_rank && !example.reply.breakdown
                          ? question.example_rank(wrong.reply)
                          : 0,
                      question.Size());
  }

  bool FailsAlike(const Wrong& wrong, const std::string& symptom,
                  const Example& other) {
    if (other.reply.breakdown) {
      const targets::Cause cause =
          other.reply.breakdown->CauseOn(other.question.topic);
      return cause.id == wrong.cause->id &&
             cause.summary == wrong.cause->summary;
    }
    if (other.reply.right || wrong.cause->breakdown) return false;
    const Given given = GivenOf(other);
    if (given.finding->cause != symptom) return false;
    const targets::Cause cause = CauseOf(given, other.reply.reason);
    return cause.id == wrong.cause->id && cause.reason == wrong.cause->reason;
  }

  // It leaves in `example` the one that its facts are of.
  std::vector<Fact> FactsOf(const Wrong& wrong, Example& example) {
    std::vector<Fact> as_found = example.Facts(options_.declared);
    const std::optional<Breakdown>& breakdown = wrong.asked->reply.breakdown;
    if (breakdown && breakdown->kind >= Breakdown::kNoFlush) return as_found;
    const std::string symptom =
        breakdown ? "" : GivenOf(example).finding->cause;
    // A smaller one might show a known failure in place of this.
    const bool beside_known =
        options_.known != nullptr &&
        options_.known->Lists(example.question.variant, wrong.cause->id);
    std::vector<const targets::Question*> earlier;
    for (const Asked& each : examination_.asked) {
      if (&each == wrong.asked) break;
      if (each.question.request.files == example.question.request.files &&
          each.question.variant == example.question.variant)
        earlier.push_back(&each.question);
    }
    const auto fails_alike = [&](const Example& other) {
      return FailsAlike(wrong, symptom, other);
    };
    AdapterClient& adapter = *examination_.adapter;
    const bool repeats =
        example.Shrink(adapter, options_, !beside_known, fails_alike) ||
        example.FindHistory(adapter, options_, earlier, fails_alike);
    std::vector<Fact> facts = example.Facts(options_.declared);
    if (!repeats) {
      facts.push_back({"note",
                       "a fresh adapter did not fail again: it may keep state "
                       "between requests"});
    } else if (!options_.solver) {
      Append(facts, example.Reproducer(options_));
    }
    // Such as its source, which a shrunk one has lost.
    for (const Fact& fact : as_found) {
      if (!IsAmong(fact.key, Map(facts, &Fact::key))) facts.push_back(fact);
    }
    if (options_.known != nullptr && !options_.known->Entries().empty()) {
      facts.push_back(
          {"new", wrong.fate == Fate::kNewReply
                      ? "the known failures have another reply to this question"
                      : "this question is not among the known failures"});
    }
    return facts;
  }

  // The first convention under which all of them would pass, or not be asked;
  // or else all the ordinary ones, as the rest may have a second fault.
  [[nodiscard]] std::string OptionFor(const std::vector<const Wrong*>& failures,
                                      const targets::Question& shrunk) const {
    for (const targets::Convention& convention : suite_.conventions) {
      const std::string value =
          convention.value_for ? convention.value_for(shrunk) : "";
      if ((convention.value_for && value.empty()) ||
          (!convention.only_for.empty() &&
           convention.only_for != failures[0]->cause->id))
        continue;
      targets::Declared more = options_.declared;
      more[convention.option] = value;
      const auto is_accepted = [&](const Wrong* wrong) {
        const auto [question, reply, history] = wrong->ToExample();
        return suite_.Waives(more, question) ||
               (!reply.breakdown && !question.judge(reply.line, more));
      };
      if (std::ranges::all_of(failures, is_accepted))
        return std::string(Trim(convention.option + " " + value));
    }
    std::vector<const Wrong*> ordinary = failures;
    const size_t others = std::erase_if(ordinary, [](const Wrong* wrong) {
      return !wrong->asked->question.ordinary();
    });
    return others == 0 || ordinary.empty() ? "" : OptionFor(ordinary, shrunk);
  }

  // One example for each format, the clearest first. What may be on purpose, or
  // is about the adapter, needs only that one.
  void Show(const std::vector<const Wrong*>& failures, FailureGroup& group) {
    using Ranked = std::pair<decltype(ExampleRank(*failures[0])), const Wrong*>;
    std::map<std::string, Ranked> by_family;
    for (const Wrong* wrong : failures) {
      const Ranked ranked = {ExampleRank(*wrong), wrong};
      const std::string& variant = wrong->asked->question.variant;
      Ranked& best =
          by_family
              .try_emplace(suite_.family_of ? suite_.family_of(variant) : "",
                           ranked)
              .first->second;
      if (ranked.first <= best.first) best = ranked;
    }
    std::multimap<Ranked::first_type, const Wrong*> clearest;
    for (const auto& [family, ranked] : by_family) clearest.insert(ranked);
    for (const auto& [example_rank, wrong] : clearest) {
      progress_.Show("shrinking an example of " + group.id);
      Example example = wrong->ToExample();
      if (!group.example.empty()) {
        group.other_examples.push_back(FactsOf(*wrong, example));
        continue;
      }
      group.example = FactsOf(*wrong, example);
      if (!group.breakdown)
        group.option = OptionFor(failures, example.question);
      if (!group.option.empty() || group.breakdown) break;
    }
  }

  const ConformOptions options_;
  const targets::Suite& suite_ = *options_.subject->suite;
  Report report_ = {"conform", ShellCommand(options_.adapter), "answer",
                    suite_.runtime};
  Progress progress_;
  Examination examination_{options_, report_, progress_};
  std::map<std::string, targets::Diagnosis> diagnoses_;
  targets::Twins twins_{*options_.subject, options_.declared};
  QuestionIds ids_;
  std::map<std::string, targets::Cause> causes_;
  std::set<std::string> reasons_;
  std::deque<Wrong> wrong_;  // In the order of `findings_.failures`.
  Findings findings_;
  std::map<size_t, std::vector<const Wrong*>> to_show_;  // By group.
};

}  // namespace

const targets::Subject& SubjectWithSuite(const std::string& name) {
  std::vector<std::string> known;
  for (const targets::Subject* each : targets::SubjectsWithSuites()) {
    if (each->name == name) return *each;
    known.push_back(each->name);
  }
  FailUnknown("suite for the subject", name, known);
}

std::vector<JsonView> LoadUsersRegressions(const std::string& folder,
                                           const std::string& subject) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(folder, error)) {
    if (entry.path().extension() == ".json") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  std::vector<JsonView> files;
  for (const std::string& path : paths) {
    const JsonView file = LoadJson(path);
    if (!file.Find("subject") || file["subject"].String() != subject) continue;
    if (const auto finding = targets::ReadRegression(file).input->Check("")) {
      throw InputError(Format("{}: it cannot judge: {}: {}", Printable(path),
                              finding->cause, PrintableLines(finding->detail)));
    }
    files.push_back(file);
  }
  if (!files.empty()) return files;
  throw InputError(Format(
      "--regressions {}: {}", Printable(folder),
      error ? error.message() : "it has no regression file for " + subject));
}

// The findings share it, as they may ask it for a culprit later.
Conformance Conform(const ConformOptions& options) {
  return std::make_shared<Grading>(options)->Run();
}

}  // namespace plumbline::harness
