// A real interpreter's answers for one code object: a case of the shipped
// vectors, or a line of ask_cpython.py's output.
#ifndef TARGETS_LINETABLE_RECORDED_H_
#define TARGETS_LINETABLE_RECORDED_H_

#include <string>
#include <vector>

#include "support/json.h"
#include "targets/engine/finding.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

/// The Python that a table was compiled from.
struct Origin {
  std::string file;  ///< A path, or the name of one of the vectors' sources.
  std::string function;
  std::string text;  ///< If empty, it is in the file.
};

struct Recorded {
  Origin origin;
  Request request;  ///< Its offsets are every code unit.
  std::vector<Answer> answers;
};

Recorded ReadRecorded(int python, const JsonView& record);

/// Compares the model, and then our decoder, with the interpreter.
Verdict CheckRecorded(const Recorded& recorded);

/// `root` is the folder that holds corpus/. `python` is one of kPythons.
std::vector<Recorded> LoadVectors(const std::string& root, int python);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_RECORDED_H_
