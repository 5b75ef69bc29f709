// `conform --python`: questions about an interpreter's whole standard library.
#include "harness/check/linetable/ask_cpython.h"
#include "harness/conform/conform.h"
#include "support/python_version.h"
#include "targets/linetable/suite.h"

namespace plumbline::harness {
namespace {

RealCases StandardLibraryOf(const std::string& given) {
  namespace subject = targets::linetable;
  const Python python = ResolvePython(given);
  return {
      PythonName(python.version),
      "the standard library of CPython " + python.release,
      [python](const RealCases::Sink& sink) {
        SweepStandardLibrary(
            python, std::nullopt, [&](const subject::Recorded& recorded) {
              if (const auto finding = CheckRecorded(recorded)) {
                throw InputError(finding->cause +
                                 ", so it cannot judge: " + finding->detail);
              }
              sink(Widened(recorded.request,
                           std::make_shared<subject::Origin>(recorded.origin)));
            });
      }};
}

const Registered<RealRuntime> kStandardLibrary(
    {"linetable", "--python", "PYTHON",
     "Also ask about this interpreter's whole standard library",
     StandardLibraryOf});

}  // namespace
}  // namespace plumbline::harness
