#include "targets/engine/regression.h"

#include "support/files.h"
#include "support/json_value.h"

namespace plumbline::targets {

Regression LoadRegression(const std::string& path) {
  return ReadRegression(LoadJson(path));
}

Regression ReadRegression(const JsonView& file) {
  file.RequireVersion(kRegressionVersion);
  const Subject& subject = FindSubject(file["subject"].String());
  return {&subject, subject.load_regression(file)};
}

std::string DumpRegression(const Subject& subject, const Case& input,
                           Json origin) {
  Json file = Json::object(
      {{"version", kRegressionVersion}, {"subject", subject.name}});
  file["origin"] = std::move(origin);
  file.update(input.ToRegression());
  return Dump(file);
}

std::vector<std::string> RegressionFiles(const std::string& root,
                                         const std::string& subject) {
  return ListFiles(root + "/regressions/" + subject, ".json");
}

}  // namespace plumbline::targets
