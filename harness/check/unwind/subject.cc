// The subject `unwind`. Our implementation is the one behind `stacks --native`.
#include <cstring>

#include "harness/check/step.h"
#include "harness/check/unwind/recorder.h"
#include "harness/conform/conform.h"
#include "harness/tools/stacks/unwinder.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

class OurUnwinder : public frames::Memory {
 public:
  explicit OurUnwinder(std::shared_ptr<oracle::unwind::Tables> its_files)
      : files(std::move(its_files)) {
    std::vector<frames::Mapping> mappings;
    for (const oracle::unwind::Mapping& each : files->mappings)
      mappings.push_back({each.start, each.end, each.offset, each.path});
    unwinder_.emplace(
        *this, mappings, [](const frames::Mapping& each) { return each.path; },
        BinaryOptions());
  }

  bool Read(uint64_t address, std::span<uint8_t> out) override {
    return files->Read(address, out);
  }

  targets::unwind::Answer Unwind(const oracle::unwind::Sample& sample) {
    const Unwound unwound = unwinder_->Unwind(
        {sample.registers, sample.stack_address, sample.stack});
    targets::unwind::Answer answer = {.whole = unwound.problem.empty()};
    for (const Unwound::Activation& each : unwound.activations)
      answer.addresses.push_back(each.address);
    return answer;
  }

  const std::shared_ptr<oracle::unwind::Tables> files;

 private:
  std::optional<Unwinder> unwinder_;
};

targets::Subject UnwindSubject() {
  // `conform --time` asks for a recording again with each seed.
  const auto made = std::make_shared<
      std::map<std::string, std::weak_ptr<targets::unwind::Recording>>>();
  const auto record = [made](const std::string& compiler) {
    auto recording = (*made)[compiler].lock();
    if (!recording) recording = RecordNativeProgram(compiler);
    (*made)[compiler] = recording;
    return recording;
  };
  const auto ours = std::make_shared<std::optional<OurUnwinder>>();
  const auto unwind = [ours](const auto& files, const auto& sample) {
    if (!*ours || (*ours)->files != files) ours->emplace(files);
    return (*ours)->Unwind(sample);
  };
  return {.name = "unwind",
          .planted = targets::unwind::PlantedBugs(),
          .suite = std::make_shared<targets::Suite>(
              targets::unwind::MakeSuite(record, unwind))};
}

void CheckOurUnwinder(CheckContext& context) {
  const targets::Subject& subject = SubjectWithSuite("unwind");
  for (const std::string& compiler : subject.suite->variants) {
    context.Add({"native stacks", compiler + ", single-stepped", 0, "stack"},
                [&](CheckRow& row) {
                  RequireTool(compiler);
                  const Report report =
                      Conform({.subject = &subject,
                               .solver = subject.suite->solver({}),
                               .declared = {{"--versions", compiler}}})
                          .report;
                  row.count = report.rows[0].checked;
                  if (!report.groups.empty()) row.failures = {report.Text()};
                });
  }
}

const Registered<targets::Subject> kUnwindSubject(UnwindSubject());
const Registered<CheckStep> kUnwindStep({"unwind", 70, 0, CheckOurUnwinder});

}  // namespace
}  // namespace plumbline::harness
