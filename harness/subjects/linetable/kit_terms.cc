#include "harness/fuzz/fuzzer.h"
#include "targets/linetable/check.h"
#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/table_case.h"

namespace plumbline::harness {
namespace {

const targets::linetable::Request& RequestOf(const targets::Case& input) {
  return static_cast<const targets::linetable::TableCase&>(input).request();
}

std::string PythonOfCase(const targets::Case& input) {
  return PythonName(RequestOf(input).python);
}

bool IsDamaged(const targets::Case& input) {
  return RequestOf(input).ReadModel().damage.has_value();
}

// The first byte chooses the version.
std::vector<std::string> OnEachPython(const std::string& input) {
  std::vector<std::string> siblings(std::size(targets::linetable::kPythons),
                                    input.empty() ? "." : input);
  for (size_t i = 0; i < siblings.size(); ++i)
    siblings[i][0] = static_cast<char>(i);
  return siblings;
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
                                      "--strict", IsDamaged, OnEachPython});

}  // namespace
}  // namespace plumbline::harness
