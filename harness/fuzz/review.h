// Brings a campaign's stored findings up to date with today's fuzzer.
#ifndef HARNESS_FUZZ_REVIEW_H_
#define HARNESS_FUZZ_REVIEW_H_

#include <string>

#include "harness/fuzz/ledger.h"
#include "harness/fuzz/triage.h"

namespace plumbline::harness {

/// Replays each of the fuzzer's findings under the conventions that found it.
/// One that passes is fixed. One that fails otherwise than it did, as when an
/// earlier release named it, takes today's cause.
void ReviewFindings(const Fuzzer& fuzzer, const std::string& folder,
                    Ledger& ledger);

/// What a known-failures file lists it under.
std::string VariantOfFinding(const Fuzzer& fuzzer, const FailingInput& failing);

/// Sets what the finding says of how its input, in `file`, fails.
void DescribeFailure(const Fuzzer& fuzzer, const FailingInput& failing,
                     const std::string& file, CampaignFinding& finding);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_REVIEW_H_
