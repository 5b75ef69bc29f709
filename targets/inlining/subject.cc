#include "targets/engine/subject.h"

#include "oracles/inlining/generator.h"
#include "targets/inlining/planted/faulty_builder.h"
#include "targets/inlining/stacks_case.h"

namespace plumbline::targets::inlining {
namespace {

Subject MakeSubject() {
  const auto raw = [](ByteView input) {
    return std::make_unique<StacksCase>(
        oracle::inlining::GenerateAnything(oracle::Choices(input)));
  };
  const auto structured = [](ByteView input) {
    return std::make_unique<StacksCase>(
        oracle::inlining::GenerateProgram(oracle::Choices(input)));
  };
  Subject subject{"inlining"};
  subject.targets = {{"inlining_raw", raw, {}, 192},
                     {"inlining_structured",
                      structured,
                      {0, oracle::inlining::kRecordSize},
                      192}};
  for (const KnownFault& known : KnownFaults()) {
    subject.planted.push_back({known.id, known.summary, "inlining_structured"});
  }
  subject.load_regression = [](const JsonView& file) {
    return std::make_unique<StacksCase>(StacksCase::FromRegression(file));
  };
  return subject;
}

const Registered<Subject> kSubject(MakeSubject());

}  // namespace
}  // namespace plumbline::targets::inlining
