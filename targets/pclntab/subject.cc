#include "oracles/pclntab/generator.h"
#include "targets/pclntab/binary_case.h"
#include "targets/pclntab/planted/faulty_table.h"
#include "targets/pclntab/suite.h"

namespace plumbline::targets::pclntab {
namespace {

namespace model = oracle::pclntab;

std::unique_ptr<Case> Raw(ByteView input) {
  return std::make_unique<BinaryCase>(input, AskModel(input), false);
}

std::unique_ptr<Case> Structured(ByteView input) {
  const model::Program program = model::Generate(oracle::Choices(input));
  return std::make_unique<BinaryCase>(Link(program), program.Truth(), true);
}

}  // namespace

extern const Registered<Subject> kSubject(
    {.name = "pclntab",
     .targets = {{"pclntab_raw", Raw},
                 {"pclntab_structured",
                  Structured,
                  {model::kHeaderSize, model::kRecordSize},
                  model::kMaxChoices}},
     .planted = PlantedBugs(),
     .load_regression = BinaryCase::Load,
     .suite = std::make_shared<Suite>(MakeSuite()),
     .kit_target = "pclntab_structured"});

}  // namespace plumbline::targets::pclntab
