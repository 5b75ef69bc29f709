#include "harness/conform/conform.h"

#include <algorithm>
#include <map>
#include <set>

#include "harness/conform/example.h"
#include "harness/report/progress.h"
#include "harness/subjects/linetable/ask_cpython.h"
#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::harness {
namespace {

namespace subject = targets::linetable;

// Restarts cost time, and hangs much more. Past these, questions of the same
// kind are skipped, and counted.
constexpr size_t kBreakdownsPerTopic = 4;
constexpr size_t kHangsInAll = 6;

class Session {
 public:
  explicit Session(const ConformOptions& options)
      : options_(options),
        conventions_(options.conventions),
        adapter_(options.adapter, options.timeout),
        report_{"conform", ShellCommand(options.adapter), "answer"} {}

  Report Run() {
    for (const int python : Versions()) CheckVersion(python);
    if (std::string trouble = adapter_.Finish(); !trouble.empty()) {
      report_.notes.push_back("Warning: " + trouble);
    }
    for (FailureGroup& group : report_.groups) {
      if (!specimens_.contains(group.id)) continue;
      // Where ordinary lines are wrong too, this is that bug and no convention.
      if (group.id == "negative_line" && specimens_.contains("wrong_line"))
        group.option.clear();
      progress_.Show("shrinking an example of " + group.id);
      WriteExample(specimens_.at(group.id), adapter_, report_.subject,
                   conventions_, group);
    }
    std::stable_sort(report_.groups.begin(), report_.groups.end(),
                     [](const FailureGroup& a, const FailureGroup& b) {
                       return std::pair(a.warning, !a.option.empty()) <
                              std::pair(b.warning, !b.option.empty());
                     });
    if (cut_short_) {
      report_.notes.emplace_back(
          "After repeated breakdowns, questions of the same kind were "
          "skipped. Fix those, and run again.");
    }
    return std::move(report_);
  }

 private:
  [[nodiscard]] std::set<int> Versions() const {
    std::set<int> versions(conventions_.versions.begin(),
                           conventions_.versions.end());
    if (versions.empty())
      versions.insert(subject::kPythons.begin(), subject::kPythons.end());
    for (const Python& python : options_.pythons) {
      subject::RequireKnownPython(python.version);
      versions.insert(python.version);
    }
    return versions;
  }

  void AddRealCodeOf(int version, std::vector<Question>& questions,
                     VersionRow& row) {
    for (const Python& python : options_.pythons) {
      if (python.version != version) continue;
      SweepStandardLibrary(
          python, std::nullopt, [&](subject::Recorded recorded) {
            progress_.Show("compiling the standard library of CPython " +
                           python.release);
            if (const auto finding = CheckRecorded(recorded)) {
              throw InputError(finding->cause +
                               ", so it cannot judge: " + finding->detail);
            }
            AddRealCode(std::move(recorded), questions);
          });
      row.note = "with the standard library of CPython " + python.release;
    }
  }

  // A hang in one version stands for the others of its format.
  [[nodiscard]] bool GaveUpOn(const Question& question) const {
    return stopped_ ||
           std::any_of(hangs_.begin(), hangs_.end(), [&](const Question& hung) {
             return hung.topic == question.topic &&
                    subject::SameFormat(hung.request.python,
                                        question.request.python);
           });
  }

  void NoteBreakdown(const Question& question, const Breakdown& breakdown) {
    if (breakdown.timed_out) hangs_.push_back(question);
    stopped_ = breakdown.kind == Breakdown::kNoFlush ||
               hangs_.size() >= (answered_ ? kHangsInAll : 2);
  }

  void Ask(std::vector<Question> questions, VersionRow& row,
           std::vector<Exchange>& exchanges) {
    std::map<Topic, size_t> breakdowns;
    for (Question& question : questions) {
      progress_.Show(Format("asking about Python {}...", row.python));
      subject::Request& request = question.request;
      const subject::Model model = request.ReadModel();
      row.skipped += request.offsets.size();
      DropWaivedOffsets(request, model, conventions_);
      if (request.offsets.empty() ||
          request.table.size() > conventions_.max_table_size)
        continue;
      // An adapter that has never answered is more likely not running at all.
      const bool never_answers = !answered_ && !exchanges.empty();
      if (never_answers || GaveUpOn(question) ||
          breakdowns[question.topic] >= kBreakdownsPerTopic) {
        cut_short_ = true;
        continue;
      }
      Exchange exchange{{}, adapter_.Ask(request)};
      if (exchange.reply.breakdown) {
        ++breakdowns[question.topic];
        NoteBreakdown(question, *exchange.reply.breakdown);
      } else {
        answered_ = true;
        exchange.mismatches =
            Judge(request, model, exchange.reply.answers, conventions_);
      }
      if (exchanges.empty() && exchange.reply.unsupported()) {
        row = {row.python, VersionRow::kUnsupported};
        return;
      }
      const size_t judged =
          exchange.reply.breakdown ? 1 : request.offsets.size();
      row.checked += judged;
      row.skipped -= judged;
      exchange.question = std::move(question);
      exchanges.push_back(std::move(exchange));
    }
  }

  void Record(const Cause& cause, const Exchange& exchange,
              const subject::Mismatch* mismatch,
              const std::shared_ptr<const Diagnosis>& diagnosis) {
    FailureGroup& group = report_.Group(cause.id, cause.summary);
    group.option = cause.option;
    group.warning = cause.warning;
    group.catch_all = cause.catch_all;
    group.Count(PythonName(exchange.question.request.python));
    const auto old = specimens_.find(cause.id);
    if (old != specimens_.end() &&
        !Clearer(exchange.question, mismatch, old->second))
      return;
    Specimen& specimen = specimens_[cause.id];
    specimen = {exchange.question, std::nullopt, exchange.reply.breakdown,
                diagnosis};
    if (mismatch != nullptr) specimen.mismatch = *mismatch;
  }

  void CheckVersion(int python) {
    VersionRow row{PythonName(python)};
    std::vector<Exchange> exchanges;
    // The first reply says whether the version is supported.
    Ask({{PlainTable(python, 2)}}, row, exchanges);
    if (row.state != VersionRow::kUnsupported) {
      std::vector<Question> questions =
          StandardQuestions(python, options_.seed);
      if (!stopped_) AddRealCodeOf(python, questions, row);
      Ask(std::move(questions), row, exchanges);
    }
    const auto diagnosis =
        std::make_shared<const Diagnosis>(exchanges, conventions_);
    for (const Exchange& exchange : exchanges) {
      if (const auto& breakdown = exchange.reply.breakdown) {
        Record(CauseOf(*breakdown, exchange.question.topic), exchange, nullptr,
               diagnosis);
      }
      for (const subject::Mismatch& mismatch : exchange.mismatches) {
        Record(diagnosis->CauseOf(exchange.question.request, mismatch),
               exchange, &mismatch, diagnosis);
      }
    }
    if (row.state == VersionRow::kUnsupported &&
        !conventions_.versions.empty()) {
      report_
          .Group("unsupported", "a version that was asked for is not supported")
          .Count(row.python);
    }
    report_.rows.push_back(std::move(row));
  }

  const ConformOptions& options_;
  const subject::Conventions& conventions_;
  AdapterClient adapter_;
  Report report_;
  Progress progress_;
  std::map<std::string, Specimen> specimens_;
  std::vector<Question> hangs_;
  bool answered_ = false;
  bool stopped_ = false;
  bool cut_short_ = false;
};

}  // namespace

Report Conform(const ConformOptions& options) { return Session(options).Run(); }

}  // namespace plumbline::harness
