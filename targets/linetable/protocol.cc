#include "targets/linetable/protocol.h"

#include <set>

#include "targets/linetable/adapter.h"
#include "targets/linetable/mistakes.h"
#include "targets/linetable/ours.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {

void TableProtocol::Declare(Arguments& arguments) {
  DeclareConventions(arguments, conventions_);
}

std::string TableProtocol::VariantName(std::string_view text) const {
  return PythonBuildName(text);
}

std::vector<Variant> TableProtocol::VariantsWith(
    const std::vector<int>& more) const {
  std::set<int> pythons(conventions_.versions.begin(),
                        conventions_.versions.end());
  const bool required = !pythons.empty();
  if (!required) pythons.insert(kPythons.begin(), kPythons.end());
  pythons.insert(more.begin(), more.end());
  std::vector<Variant> variants;
  for (const int python : pythons) {
    RequireKnownPython(python);
    variants.push_back(
        {PythonName(python), PythonName(FirstOfFormat(python)), required});
  }
  return variants;
}

std::vector<QuestionPtr> TableProtocol::Questions(const Variant& variant,
                                                  const std::string& root,
                                                  uint64_t seed) const {
  return StandardQuestions(ParsePythonVersion(variant.name).value(),
                           conventions_, root, seed);
}

Diagnosis TableProtocol::Diagnose(
    const std::vector<Exchange>& exchanges) const {
  return [faults = FaultModel(exchanges, conventions_)](
             const Question& question, std::string_view reply) {
    return FindMistakes(faults, static_cast<const TableQuestion&>(question),
                        reply);
  };
}

std::vector<PlantedBug> TableProtocol::Faults() const {
  std::vector<PlantedBug> faults;
  for (const KnownFault& known : KnownFaults()) {
    faults.push_back(
        {.name = std::string(known.id),
         .needs_sanitizer = known.shows == KnownFault::kToSanitizer});
  }
  return faults;
}

Server TableProtocol::Serve(const std::vector<std::string>& faults) const {
  FaultSet set = 0;
  for (const std::string& id : faults) set |= FindKnownFault(id).fault;
  return TableServer(set == 0 ? AskInBulk : FaultyDecoder(set));
}

}  // namespace plumbline::targets::linetable
