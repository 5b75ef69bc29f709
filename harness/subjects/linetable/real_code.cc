// `conform --python`: questions about an interpreter's whole standard library.
#include "harness/conform/conform.h"
#include "harness/report/progress.h"
#include "harness/subjects/linetable/ask_cpython.h"
#include "support/python_version.h"
#include "targets/linetable/protocol.h"
#include "targets/linetable/questions.h"

namespace plumbline::harness {
namespace {

namespace subject = targets::linetable;

class WithRealCode : public subject::TableProtocol {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .Add({"--python", "PYTHON",
              "Also ask about this interpreter's whole standard library",
              [this](const std::string& given) {
                pythons_.push_back(ResolvePython(given));
                more_pythons_.insert(pythons_.back().version);
              },
              true})
        .Reads("program");
    TableProtocol::Declare(arguments);
  }

  std::string AddRealQuestions(
      const targets::Variant& variant,
      std::vector<targets::QuestionPtr>& questions) const override {
    Progress progress;
    std::string library;
    for (const Python& python : pythons_) {
      if (PythonName(python.version) != variant.name) continue;
      library = "the standard library of CPython " + python.release;
      SweepStandardLibrary(
          python, std::nullopt, [&](const subject::Recorded& recorded) {
            progress.Show("compiling " + library);
            if (const auto finding = CheckRecorded(recorded)) {
              throw InputError(finding->cause +
                               ", so it cannot judge: " + finding->detail);
            }
            AddQuestions(recorded.request,
                         std::make_shared<subject::Origin>(recorded.origin),
                         conventions_, targets::Source::kShipped, questions);
          });
    }
    return library.empty() ? "" : "with " + library;
  }

 private:
  std::vector<Python> pythons_;
};

const Registered<FullerProtocol> kProtocol(
    {"linetable", [] { return std::make_shared<WithRealCode>(); }});

}  // namespace
}  // namespace plumbline::harness
