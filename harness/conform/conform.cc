#include "harness/conform/conform.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "harness/conform/example.h"
#include "harness/report/environment.h"
#include "harness/report/progress.h"
#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/engine/regression.h"

namespace plumbline::harness {
namespace {

using targets::Exchange;
using targets::QuestionPtr;
using targets::Variant;

// Restarts cost time, and hangs much more. Past these, questions of the same
// kind are skipped, and counted.
constexpr size_t kBreakdownsPerTopic = 4;
constexpr size_t kReportedCrashesPerTopic = 40;
constexpr size_t kHangsInAll = 6;

class Session {
 public:
  Session(const targets::Protocol& protocol, const ConformOptions& options)
      : protocol_(protocol),
        options_(options),
        report_{"conform", ShellCommand(options.adapter), "answer",
                protocol.Runtime()} {
    report_.has_fixed_cases = options.with_fixed_cases;
  }

  Report Run() {
    for (const Variant& variant : protocol_.Variants()) CheckVariant(variant);
    NameCauses();
    if (const std::string trouble = adapter_ ? adapter_->Finish() : "";
        !trouble.empty()) {
      report_.notes.push_back("Warning: " + trouble);
    }
    for (FailureGroup& group : report_.groups) {
      if (specimens_.contains(group.id)) WriteExamples(group);
    }
    const auto rank = [&](const FailureGroup& group) {
      return std::tuple(group.warning, !group.option.empty(),
                        -report_.Share(group).value_or(std::pair(0, "")).first);
    };
    std::stable_sort(report_.groups.begin(), report_.groups.end(),
                     [&](const FailureGroup& a, const FailureGroup& b) {
                       return rank(a) < rank(b);
                     });
    if (cut_short_) {
      report_.notes.emplace_back(
          "After repeated breakdowns, questions of the same kind were "
          "skipped. Fix those, and run again.");
    }
    return std::move(report_);
  }

 private:
  // One for each format, the clearest first. What may be on purpose, or is
  // about the adapter, needs only that one.
  void WriteExamples(FailureGroup& group) {
    std::vector<const Specimen*> all;
    for (const auto& entry : specimens_.at(group.id))
      all.push_back(&entry.second);
    std::stable_sort(all.begin(), all.end(),
                     [](const Specimen* a, const Specimen* b) {
                       return a->mistake.obscurity < b->mistake.obscurity;
                     });
    for (const Specimen* specimen : all) {
      progress_.Show("shrinking an example of " + group.id);
      Example example = MakeExample(
          *specimen, *adapter_,
          WithConventions(Inherited(kConventionsVariable), report_.subject),
          targets::FindSubject(options_.subject));
      if (specimen != all.front()) {
        group.other_examples.push_back(std::move(example.facts));
        continue;
      }
      group.example = std::move(example.facts);
      group.option = specimens_.contains(group.voided_by) ? "" : example.option;
      if (!example.option.empty() || group.warning || group.breakdown) break;
    }
  }

  void Record(const Variant& variant, const targets::Question& asked,
              Specimen specimen) {
    const targets::Mistake& mistake = specimen.mistake;
    FailureGroup::Cell& cell =
        report_.Group(mistake.cause).Count(variant.name, mistake.count);
    if (!mistake.cause.former_id.empty())
      cell.former_counts[mistake.cause.former_id] += mistake.count;
    if (loose_.contains(asked.shared_from_this())) cell.loose += mistake.count;
    if (asked.is_everyday)
      cell.everyday += specimen.breakdown ? asked.answers : mistake.count;
    Specimen& clearest = specimens_[mistake.cause.id][variant.family];
    if (!clearest.mistake.alone ||
        mistake.obscurity < clearest.mistake.obscurity)
      clearest = std::move(specimen);
  }

  // After how many breakdowns, if this is the last, its topic is given up.
  [[nodiscard]] size_t Patience(const Variant& variant,
                                const Specimen& last) const {
    const std::string& former_id = last.mistake.cause.former_id;
    const auto lists_it = [&](const KnownFailure& entry) {
      return entry.variant == variant.name && entry.id == former_id;
    };
    if (former_id.empty() ||
        std::any_of(options_.known.begin(), options_.known.end(), lists_it))
      return kBreakdownsPerTopic;
    if (options_.past_every_crash) return SIZE_MAX;
    return last.breakdown && last.breakdown->crash ? kReportedCrashesPerTopic
                                                   : kBreakdownsPerTopic;
  }

  void Ask(const Variant& variant, std::span<const QuestionPtr> questions,
           VersionRow& row, std::vector<Exchange>& exchanges) {
    std::map<std::string_view, size_t> breakdowns;
    std::set<std::string_view> given_up;
    for (const QuestionPtr& question : questions) {
      progress_.Show(Format("{} {}: {} so far", report_.runtime, variant.name,
                            Counted(row.checked, "answer")));
      row.skipped += question->answers + question->waived;
      if (question->answers == 0) continue;
      const std::string_view topic = question->topic.id;
      // An adapter that has never answered is more likely not running at all.
      if (stopped_ || (!answered_ && row.checked > 0) ||
          hangs_.contains({variant.family, topic}) ||
          given_up.contains(topic)) {
        cut_short_ = true;
        continue;
      }
      if (!adapter_)
        adapter_.emplace(options_.adapter, options_.timeout, *question);
      Reply reply = adapter_->Ask(*question);
      answered_ = answered_ || !reply.breakdown;
      if (row.checked == 0 && Trim(reply.line) == targets::kUnsupported) {
        row = {variant.name, VersionRow::kUnsupported};
        return;
      }
      const size_t judged = reply.breakdown ? 1 : question->answers;
      row.checked += judged;
      row.skipped -= judged;
      if (loose_.contains(question)) row.loose += judged;
      if (question->is_everyday) row.everyday += question->answers;
      if (!reply.breakdown) {
        exchanges.push_back({question, std::move(reply.line), reply.right});
        continue;
      }
      Specimen specimen = Specimen::Of(*reply.breakdown, question);
      if (++breakdowns[topic] >= Patience(variant, specimen))
        given_up.insert(topic);
      if (reply.breakdown->timed_out) hangs_.emplace(variant.family, topic);
      stopped_ = reply.breakdown->kind == Breakdown::kNoFlush ||
                 hangs_.size() >= (answered_ ? kHangsInAll : 2);
      Record(variant, *question, std::move(specimen));
    }
  }

  // Marks the loose ones, which a count in a known-failures file leaves out.
  std::vector<QuestionPtr> QuestionsOf(const Variant& variant) {
    using targets::Source;
    std::vector<QuestionPtr> questions =
        protocol_.Questions(variant, DataRoot(), options_.seed);
    for (const QuestionPtr& each : questions) {
      if (each->source == Source::kShipped || options_.seed != kFixedSeed)
        loose_.insert(each);
    }
    if (options_.with_fixed_cases && options_.seed != kFixedSeed) {
      for (const QuestionPtr& each :
           protocol_.Questions(variant, DataRoot(), kFixedSeed)) {
        if (each->source == Source::kGenerated) questions.push_back(each);
      }
    }
    for (const JsonView& file : options_.regressions)
      protocol_.AddRegression(variant, file, Source::kUsers, questions);
    if (options_.with_fixed_cases) {
      std::stable_partition(
          questions.begin(), questions.end(),
          [&](const QuestionPtr& each) { return !loose_.contains(each); });
    }
    return questions;
  }

  void NameCauses() {
    if (undiagnosed_.empty()) return;
    progress_.Show("naming causes");
    std::vector<Exchange> all;
    for (const auto& [variant, exchanges] : undiagnosed_)
      all.insert(all.end(), exchanges.begin(), exchanges.end());
    const targets::Diagnosis of_all = protocol_.Diagnose(all);
    // A known-failures file needs the fixed cases' names to hold on any seed.
    std::erase_if(all, [&](const Exchange& each) {
      return loose_.contains(each.question);
    });
    const targets::Diagnosis of_fixed =
        options_.with_fixed_cases ? protocol_.Diagnose(all) : of_all;
    for (const auto& [variant, exchanges] : std::exchange(undiagnosed_, {})) {
      for (const Exchange& exchange : exchanges) {
        if (exchange.right) continue;
        progress_.Show(
            Format("{} {}: naming causes", report_.runtime, variant.name));
        const targets::Diagnosis& diagnosis =
            loose_.contains(exchange.question) ? of_all : of_fixed;
        for (targets::Mistake& mistake :
             diagnosis(*exchange.question, exchange.reply))
          Record(variant, *exchange.question, {std::move(mistake), diagnosis});
      }
    }
    loose_.clear();
  }

  void CheckVariant(const Variant& variant) {
    VersionRow row{variant.name};
    std::vector<Exchange> exchanges;
    std::vector<QuestionPtr> questions = QuestionsOf(variant);
    // The first reply says whether the variant is supported.
    Ask(variant, std::span(questions).first(1), row, exchanges);
    if (row.state != VersionRow::kUnsupported) {
      const size_t before = questions.size();
      if (!stopped_) row.note = protocol_.AddRealQuestions(variant, questions);
      for (size_t i = before; i < questions.size(); ++i)
        loose_.insert(questions[i]);
      Ask(variant, std::span(questions).subspan(1), row, exchanges);
    }
    undiagnosed_.emplace_back(variant, std::move(exchanges));
    if (!protocol_.DiagnosesAllAtOnce()) NameCauses();
    if (row.state == VersionRow::kUnsupported && variant.required) {
      report_
          .Group(
              {"unsupported", "a version that was asked for is not supported"})
          .Count(variant.name);
    }
    report_.rows.push_back(std::move(row));
  }

  const targets::Protocol& protocol_;
  const ConformOptions& options_;
  std::optional<AdapterClient> adapter_;
  Report report_;
  Progress progress_;
  // By cause, and by family.
  std::map<std::string, std::map<std::string, Specimen>> specimens_;
  std::vector<std::pair<Variant, std::vector<Exchange>>> undiagnosed_;
  std::set<QuestionPtr> loose_;
  std::set<std::pair<std::string, std::string_view>>
      hangs_;  // Family and topic.
  bool answered_ = false;
  bool stopped_ = false;
  bool cut_short_ = false;
};

}  // namespace

std::shared_ptr<targets::Protocol> MakeProtocol(const std::string& subject) {
  for (const FullerProtocol& fuller : Registered<FullerProtocol>::All()) {
    if (fuller.subject == subject) return fuller.make();
  }
  std::vector<std::string> known;
  for (const targets::Subject* each : targets::Subjects()) {
    if (!each->make_protocol) continue;
    if (each->name == subject) return each->make_protocol();
    known.push_back(each->name);
  }
  FailUnknown("protocol for the subject", subject, known);
}

std::vector<JsonView> LoadUsersRegressions(const std::string& folder,
                                           const std::string& subject) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(folder, error)) {
    if (entry.path().extension() == ".json") paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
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

Report Conform(const targets::Protocol& protocol,
               const ConformOptions& options) {
  return Session(protocol, options).Run();
}

}  // namespace plumbline::harness
