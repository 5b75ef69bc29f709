#include "targets/engine/subject.h"

#include <algorithm>
#include <cstdlib>

#include "support/error.h"
#include "support/format.h"

namespace plumbline::targets {

std::vector<const Subject*> Subjects() {
  std::vector<const Subject*> subjects;
  for (const Subject& subject : Registered<Subject>::All()) {
    if (!subject.targets.empty()) subjects.push_back(&subject);
  }
  std::sort(
      subjects.begin(), subjects.end(),
      [](const Subject* a, const Subject* b) { return a->name < b->name; });
  return subjects;
}

std::string SubjectTarget::SeedFolder(const std::string& root) const {
  return Format("{}/corpus/{}/seeds/{}", root, subject->name, target->name);
}

std::string SubjectTarget::Dictionary(const std::string& root) const {
  return Format("{}/corpus/{}/dictionaries/{}.dict", root, subject->name,
                target->name);
}

std::vector<SubjectTarget> AllTargets() {
  std::vector<SubjectTarget> all;
  for (const Subject* subject : Subjects()) {
    for (const Target& target : subject->targets) {
      all.push_back({subject, &target});
    }
  }
  return all;
}

const Subject& FindSubject(std::string_view name) {
  std::vector<std::string> known;
  for (const Subject* subject : Subjects()) {
    if (subject->name == name) return *subject;
    known.push_back(subject->name);
  }
  FailUnknown("subject", name, known);
}

SubjectTarget FindTarget(std::string_view name) {
  std::vector<std::string> known;
  for (const SubjectTarget& entry : AllTargets()) {
    if (entry.target->name == name) return entry;
    known.push_back(entry.target->name);
  }
  FailUnknown("fuzz target", name, known);
}

std::string PlantedBugInEnvironment(const Subject& subject) {
  const char* name = std::getenv(kPlantedVariable);
  if (name == nullptr || *name == '\0') return "";
  std::vector<std::string> known;
  for (const PlantedBug& bug : subject.planted) {
    if (bug.name == name) return name;
    known.push_back(bug.name);
  }
  FailUnknown("planted bug", name, known);
}

}  // namespace plumbline::targets
