#include "harness/conform/examination.h"

#include <cmath>

#include "harness/runtime/install.h"
#include "support/format.h"
#include "targets/conformance/suite.h"

namespace plumbline::harness {
namespace {

// Restarts cost time, and hangs much more. Past these, questions of the same
// kind are skipped, and counted. A crash with a report is worth more tries.
constexpr size_t kPatience = 40;
constexpr size_t kCostOfAMuteBreakdown = 10;
constexpr size_t kHangsInAll = 6;
// Each wrong reply is kept until the report is made.
constexpr size_t kMostWrongInTime = 20'000;
// A gate skips nothing, as a known hang would hide what lies behind it.
constexpr size_t kHangsOfAGate = 30;

std::vector<std::string> VariantsToCheck(const ConformOptions& options) {
  const targets::Suite& suite = *options.subject->suite;
  std::vector<std::string> names = suite.Required(options.declared);
  const bool all = names.empty();
  // "3.12-native" comes with "3.12", but may be unsupported.
  for (const std::string& name : suite.variants) {
    const std::string plain = name.substr(0, name.find('-'));
    if (!IsAmong(name, names) && (all || IsAmong(plain, names)))
      names.push_back(name);
  }
  for (const RealCases& real : options.real) {
    if (!IsAmong(real.variant, names)) names.push_back(real.variant);
  }
  return names;
}

}  // namespace

std::vector<std::string> QuestionIds::Of(const targets::Question& question) {
  if (question.identity)
    return {Fingerprint(question.variant + question.identity()).substr(4)};
  const auto& [words, files] = question.request;
  if (std::exchange(files_, files) != files) {
    of_files_.clear();
    for (size_t i = 0; files && i < files->size(); ++i)
      of_files_ += Fingerprint((*files)[i].bytes);
  }
  const auto keys = words.end() - static_cast<ptrdiff_t>(question.answers);
  const std::string shared = Fingerprint(question.variant + of_files_ +
                                         Join({words.begin(), keys}, " "));
  std::vector<std::string> ids;
  for (auto key = keys; key != words.end(); ++key)
    ids.push_back(Fingerprint(*key + shared).substr(4));
  return ids;
}

Examination::Examination(const ConformOptions& options, Report& report,
                         Progress& progress)
    : options_(options), report_(report), progress_(progress) {
  const std::vector<std::string> variants = VariantsToCheck(options);
  targets::Suite::Scope scope = {
      DataRoot(), options.seed, {variants.begin(), variants.end()}};
  auto suite = GatherQuestions(*options.subject, scope, options.regressions);
  const bool goes_on =
      options.further_seed.value_or(options.seed) != options.seed ||
      options.seconds > 0;
  for (const std::string& variant : variants) {
    for (size_t i = 0; goes_on && i < suite[variant].size(); ++i)
      in_suite_.insert(ids_.Of(suite[variant][i]));
    CheckVariant(variant, std::move(suite[variant]));
  }
  const double deadline = Now() + options.seconds;
  scope.recorded = false;
  scope.seed = options.further_seed.value_or(options.seed);
  if (scope.seed != options.seed) AskFreshCases(scope, INFINITY);
  const size_t most_kept = asked.size() + kMostWrongInTime;
  while (Now() < deadline && !stopped_ && asked.size() < most_kept) {
    ++scope.seed;
    AskFreshCases(scope, deadline);
  }
  if (Now() < deadline)
    report.notes.emplace_back("--time ended early, after many failures.");
  for (VersionRow& row : report.rows) {
    refusals_[row.variant].NoteIn(row);
    if (breakdowns_ >= options.most_breakdowns)
      row.state = VersionRow::kCouldNotRun;
  }
  for (const auto& [excuse, count] : excused_) {
    report.notes.push_back(
        Format("Skipped on {} ({}).", excuse, Counted(count, "answer")));
  }
  if (const std::string trouble = adapter ? adapter->Finish() : "";
      !trouble.empty())
    report.notes.push_back("Not judged: " + trouble);
  if (cut_short_) {
    report.notes.emplace_back(
        "After repeated breakdowns, questions of the same kind were skipped. "
        "Fix those, or waive such questions, and run again.");
  }
}

// Every seed has the shipped cases too, which are not asked again.
void Examination::AskFreshCases(const targets::Suite::Scope& scope,
                                double deadline) {
  auto fresh = GatherQuestions(*options_.subject, scope, {});
  for (VersionRow& row : report_.rows) {
    patience_spent_.clear();
    for (targets::Question& each : fresh[row.variant]) {
      if (Now() < deadline && !in_suite_.contains(ids_.Of(each)))
        Ask(std::move(each), false, row);
    }
  }
}

void Examination::CheckVariant(const std::string& variant,
                               std::vector<targets::Question> suite) {
  VersionRow row{variant};
  if (suite.empty() && suite_.recorded_here) {
    const bool is_required = !suite_.Required(options_.declared).empty();
    row = {variant,
           is_required ? VersionRow::kCouldNotRun : VersionRow::kSkipped};
    row.note = "not installed";
  }
  patience_spent_.clear();
  for (targets::Question& each : suite) Ask(std::move(each), true, row);
  for (const RealCases& real : options_.real) {
    if (real.variant != variant || row.state != VersionRow::kRan || stopped_)
      continue;
    row.note = "with " + real.name;
    real.record([&](const targets::CasePtr& input) {
      for (targets::Question& each : QuestionsOf(suite_, input))
        Ask(std::move(each), false, row);
    });
  }
  report_.rows.push_back(std::move(row));
}

void Examination::Ask(targets::Question question, bool in_suite,
                      VersionRow& row) {
  if (row.state == VersionRow::kUnsupported) return;
  progress_.Show(Format("{} {}: {} so far", report_.runtime, row.variant,
                        Counted(row.checked, "answer")));
  row.skipped += question.answers;
  if (suite_.Waives(options_.declared, question)) return;
  const std::string_view topic = question.topic.id;
  const std::string family =
      suite_.family_of ? suite_.family_of(row.variant) : "";
  // An adapter that has never answered is more likely not running at all.
  if (stopped_ || (!answered_ && row.checked > 0) ||
      hangs_.contains({family, topic}) || patience_spent_[topic] >= kPatience) {
    cut_short_ = true;
    if (options_.known != nullptr) row.state = VersionRow::kCouldNotRun;
    return;
  }
  if (!adapter) adapter.emplace(options_, question);
  Reply reply = adapter->Ask(question);
  // The first reply says whether the variant is supported.
  if (row.checked == 0 && Trim(reply.line) == targets::kUnsupported) {
    row = {row.variant, VersionRow::kUnsupported};
    answered_ = true;
    return;
  }
  // A gate asks for each answer alone, or a known crash would hide the others.
  if (reply.breakdown && options_.known != nullptr && question.answers > 1) {
    const size_t before = breakdowns_;
    row.skipped -= question.answers;
    for (size_t i = 0; i < question.answers; ++i)
      Ask(question.Alone(i), in_suite, row);
    if (breakdowns_ > before || stopped_) return;
    ++row.skipped;
  }
  if (!question.excuse.empty() && !reply.breakdown) {
    ++excused_[Format("{}: {}", row.variant, question.excuse)];
    return;
  }
  const size_t judged = reply.breakdown ? 1 : question.answers;
  const bool refused = question.states > 0 && !reply.breakdown &&
                       (Trim(reply.line) == targets::kError ||
                        Trim(reply.line) == targets::kUnsupported ||
                        question.refuses(reply.line));
  refusals_[row.variant].Add(question.states, refused);
  row.checked += judged;
  row.skipped -= judged;
  if (question.ordinary()) row.ordinary += question.answers;
  if (const std::optional<Breakdown>& breakdown = reply.breakdown) {
    if (options_.known == nullptr || breakdown->kind == Breakdown::kFlood)
      patience_spent_[topic] += breakdown->crash ? 1 : kCostOfAMuteBreakdown;
    if (breakdown->timed_out &&
        (options_.known == nullptr || ++hang_count_ >= kHangsOfAGate ||
         (options_.only_gates &&
          !options_.known->Lists(row.variant,
                                 breakdown->CauseOn(question.topic).id))))
      hangs_.emplace(family, topic);
    stopped_ = ++breakdowns_ >= options_.most_breakdowns ||
               breakdown->kind == Breakdown::kNoFlush ||
               hangs_.size() >= (answered_ ? kHangsInAll : 2);
  }
  answered_ = answered_ || !reply.breakdown;
  if (in_suite || !reply.right)
    asked.push_back({std::move(question), std::move(reply), in_suite});
}

}  // namespace plumbline::harness
