#include "targets/engine/subject.h"

#include <algorithm>

#include "support/error.h"
#include "support/format.h"

namespace plumbline::targets {

namespace {

auto FindNamed(const char* what, std::string_view name, const auto& items,
               auto name_of) {
  const std::vector<std::string> names = Map(items, name_of);
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) FailUnknown(what, name, names);
  return items[found - names.begin()];
}

}  // namespace

std::vector<const Subject*> Subjects() {
  std::vector<const Subject*> subjects;
  for (const Subject& subject : Registered<Subject>::All()) {
    if (!subject.targets.empty()) subjects.push_back(&subject);
  }
  std::ranges::sort(subjects, {}, &Subject::name);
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
  return *FindNamed("subject", name, Subjects(), &Subject::name);
}

SubjectTarget FindTarget(std::string_view name) {
  return FindNamed("fuzz target", name, AllTargets(),
                   [](SubjectTarget each) { return each.target->name; });
}

std::string PlantedBugInEnvironment(const Subject& subject) {
  const std::string name = Inherited(kPlantedVariable);
  if (name.empty()) return "";
  return FindNamed("planted bug", name, subject.planted, &PlantedBug::name)
      .name;
}

}  // namespace plumbline::targets
