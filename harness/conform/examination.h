// Puts a suite's questions to an adapter, and keeps what goes wrong.
#ifndef HARNESS_CONFORM_EXAMINATION_H_
#define HARNESS_CONFORM_EXAMINATION_H_

#include <deque>

#include "harness/conform/adapter_client.h"
#include "harness/conform/conform.h"
#include "harness/report/progress.h"
#include "harness/report/refusals.h"

namespace plumbline::harness {

/// The ids, for a known-failures file, of each answer that a question asks for.
class QuestionIds {
 public:
  std::vector<std::string> Of(const targets::Question& question);

 private:
  targets::Files files_;  // One binary is asked about many times.
  std::string of_files_;
};

class Examination {
 public:
  struct Asked {
    targets::Question question;
    Reply reply;
    bool in_suite;
  };

  /// Gives `report` a row for each variant.
  Examination(const ConformOptions& options, Report& report,
              Progress& progress);

  /// Every question of the suite that was sent, and the others that went wrong.
  std::deque<Asked> asked;
  std::optional<AdapterClient> adapter;

 private:
  void CheckVariant(const std::string& variant,
                    std::vector<targets::Question> suite);
  void AskFreshCases(const targets::Suite::Scope& scope, double deadline);
  void Ask(targets::Question question, bool in_suite, VersionRow& row);

  const ConformOptions& options_;
  const targets::Suite& suite_ = *options_.subject->suite;
  Report& report_;
  Progress& progress_;
  QuestionIds ids_;
  std::set<std::vector<std::string>> in_suite_;
  std::map<std::string_view, size_t>
      patience_spent_;  // By topic, in a variant.
  std::set<std::pair<std::string, std::string_view>>
      hangs_;                                 // Family and topic.
  std::map<std::string, Refusals> refusals_;  // By variant.
  std::map<std::string, size_t> excused_;
  size_t breakdowns_ = 0;
  size_t hang_count_ = 0;
  bool answered_ = false;
  bool stopped_ = false;
  bool cut_short_ = false;
};

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_EXAMINATION_H_
