// Regression files: regressions/<subject>/<name>.json holds "version",
// "subject", "origin", and the subject's own "input" and "expected".
#ifndef TARGETS_ENGINE_REGRESSION_H_
#define TARGETS_ENGINE_REGRESSION_H_

#include <memory>
#include <string>
#include <vector>

#include "targets/engine/subject.h"

namespace plumbline::targets {

inline constexpr int kRegressionVersion = 1;

struct Regression {
  const Subject* subject;
  std::unique_ptr<Case> input;
};

Regression LoadRegression(const std::string& path);
Regression ReadRegression(const JsonView& file);

/// The file's text. `origin` says where the input came from.
std::string DumpRegression(const Subject& subject, const Case& input,
                           Json origin);

/// `root` is the folder that holds regressions/.
std::vector<std::string> RegressionFiles(const std::string& root,
                                         const std::string& subject);

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_REGRESSION_H_
