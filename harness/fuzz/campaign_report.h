#ifndef HARNESS_FUZZ_CAMPAIGN_REPORT_H_
#define HARNESS_FUZZ_CAMPAIGN_REPORT_H_

#include <string>

#include "harness/fuzz/ledger.h"

namespace plumbline::harness {

/// For a terminal.
std::string CampaignSummary(const Ledger& ledger, const std::string& folder);

/// One page that loads nothing and runs no script.
std::string CampaignHtml(const Ledger& ledger);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_CAMPAIGN_REPORT_H_
