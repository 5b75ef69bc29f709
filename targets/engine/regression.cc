#include "targets/engine/regression.h"

#include "support/files.h"

namespace plumbline::targets {

Regression LoadRegression(const std::string& path) {
  const Json json = Json::Load(path);
  const JsonView file(json, path);
  file.RequireVersion(kRegressionVersion);
  const Subject& subject = FindSubject(file["subject"].String());
  return {&subject, subject.load_regression(file)};
}

std::string DumpRegression(const Subject& subject, const Case& input,
                           Json origin) {
  Json file = Json::Object(
      {{"version", kRegressionVersion}, {"subject", subject.name}});
  file.Set("origin", std::move(origin));
  const Json body = input.ToRegression();
  for (const auto& [key, value] : JsonView(body, subject.name).Members()) {
    file.Set(key, value.json());
  }
  return file.Dump();
}

std::vector<std::string> RegressionFiles(const std::string& root,
                                         const std::string& subject) {
  return ListFiles(root + "/regressions/" + subject, ".json");
}

}  // namespace plumbline::targets
