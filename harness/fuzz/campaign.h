// Shares time and cores among fuzzers, and goes on past what they find.
#ifndef HARNESS_FUZZ_CAMPAIGN_H_
#define HARNESS_FUZZ_CAMPAIGN_H_

#include <string>
#include <vector>

#include "harness/conform/conform.h"
#include "harness/fuzz/fuzzer.h"
#include "harness/fuzz/ledger.h"
#include "harness/report/progress.h"

namespace plumbline::harness {

struct CampaignOptions {
  std::vector<Fuzzer> fuzzers;
  std::string folder;
  /// Of this run. Every fuzzer gets a turn, even if that takes longer.
  double seconds = 60;
  size_t jobs = 1;
  KnownFailures known;
  /// If set, a user's fuzzer is first asked the whole suite, with this seed.
  std::optional<uint64_t> suite_seed;
};

struct CampaignResult {
  Ledger ledger;
  int interrupted_by = 0;  ///< The signal, if one ended the run early.
};

CampaignResult RunCampaign(const CampaignOptions& options, Progress& progress);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_CAMPAIGN_H_
