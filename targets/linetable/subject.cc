#include "targets/engine/subject.h"

#include "support/format.h"
#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/suite.h"
#include "targets/linetable/table_case.h"

namespace plumbline::targets::linetable {
namespace {

// A format's targets are named after its first version.
std::string TargetName(int python, std::string_view kind) {
  return Format("linetable_py{}_{}",
                ReplaceAll(PythonName(FirstOfFormat(python)), ".", ""), kind);
}

Subject MakeSubject() {
  Subject subject{"linetable"};
  for (const int python : {207, 309, 310, 312}) {
    const auto raw = [python](ByteView input) {
      return std::make_unique<TableCase>(ReadRawInput(python, input));
    };
    const auto structured = [python](ByteView input) {
      return std::make_unique<TableCase>(ReadStructuredInput(python, input));
    };
    subject.targets.push_back({TargetName(python, "raw"), raw, {}, 512});
    subject.targets.push_back({TargetName(python, "structured"), structured,
                               kStructuredLayout, 1024});
  }
  const auto kit = [](ByteView input) {
    return std::make_unique<TableCase>(ReadKitInput(input));
  };
  subject.targets.push_back({kKitTarget, kit, kKitLayout, 512});

  subject.planted = PlantedBugs();
  subject.suite = std::make_shared<Suite>(MakeSuite());
  subject.kit_target = kKitTarget;
  subject.load_regression = TableCase::FromRegression;
  return subject;
}

}  // namespace

extern const Registered<Subject> kSubject(MakeSubject());

}  // namespace plumbline::targets::linetable
