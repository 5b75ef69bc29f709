// A real interpreter's answers for one code object: a case of the shipped
// vectors, or a line of ask_cpython.py's output.
#ifndef TARGETS_LINETABLE_RECORDED_H_
#define TARGETS_LINETABLE_RECORDED_H_

#include <map>
#include <string>
#include <vector>

#include "support/json.h"
#include "targets/engine/finding.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

struct Recorded {
  std::string source;  ///< A key of Vectors::sources, or a file's path.
  std::string name;    ///< Of the function.
  Request request;     ///< Its offsets are every code unit.
  std::vector<Answer> answers;
};

Recorded ReadRecorded(int python, const JsonView& record);

/// Compares the model, and then our decoder, with the interpreter.
Verdict CheckRecorded(const Recorded& recorded);

struct Vectors {
  std::map<std::string, std::string> sources;
  std::vector<Recorded> cases;
};

/// `root` is the folder that holds corpus/. `python` is one of kPythons.
Vectors LoadVectors(const std::string& root, int python);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_RECORDED_H_
