#include "harness/fuzz/fuzzer.h"
#include "targets/linetable/check.h"
#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/table_case.h"

namespace plumbline::harness {
namespace {

std::string PythonOfCase(const targets::Case& input) {
  return PythonName(static_cast<const targets::linetable::TableCase&>(input)
                        .request()
                        .python);
}

std::string IdOfCause(std::string_view cause) {
  using targets::linetable::Problem;
  for (int i = 0; i <= static_cast<int>(Problem::kWrongError); ++i) {
    const auto text = Describe(static_cast<Problem>(i));
    if (text.summary == cause) return std::string(text.id);
  }
  for (const auto& known : targets::linetable::KnownFaults()) {
    if (known.summary == cause) return std::string(known.id);
  }
  return "";
}

const Registered<KitTerms> kKitTerms({"linetable", PythonOfCase, IdOfCause,
                                      "--strict"});

}  // namespace
}  // namespace plumbline::harness
