#include "targets/engine/subject.h"

#include "oracles/pprof/generator.h"
#include "targets/pprof/case.h"
#include "targets/pprof/planted/planted.h"

namespace plumbline::targets::pprof {
namespace {

namespace generator = ::plumbline::oracle::pprof;

constexpr RecordLayout kSteps = {generator::kHeaderSize, generator::kStepSize};
constexpr size_t kMaxStepsSize = kSteps.header_size + 40 * kSteps.record_size;

std::unique_ptr<Case> RawFile(ByteView input) {
  return MakeCase({{std::string(AsText(input))}});
}

std::unique_ptr<Case> GeneratedFile(ByteView input) {
  oracle::Choices choices(input);
  return MakeCase({{generator::GenerateFile(choices.Record(kMaxStepsSize))}});
}

std::unique_ptr<Case> GeneratedFiles(ByteView input) {
  oracle::Choices choices(input);
  return MakeCase(
      {generator::GenerateFilesToMerge(choices.Record(kMaxStepsSize))});
}

Subject MakeSubject() {
  Subject subject = {"pprof"};
  subject.targets = {{"pprof_read", RawFile},
                     {"pprof_roundtrip", GeneratedFile, kSteps, kMaxStepsSize},
                     {"pprof_merge", GeneratedFiles, kSteps, kMaxStepsSize}};
  for (const Planted& bug : PlantedBugs()) {
    subject.planted.push_back({bug.name, bug.fault, bug.target});
  }
  subject.load_regression = LoadCase;
  return subject;
}

const Registered<Subject> kSubject(MakeSubject());

}  // namespace
}  // namespace plumbline::targets::pprof
