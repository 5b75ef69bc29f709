// Runs scenarios under a real interpreter, until their threads are parked.
#ifndef HARNESS_PROBE_PARKED_PROGRAM_H_
#define HARNESS_PROBE_PARKED_PROGRAM_H_

#include <string>
#include <vector>

#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/runtimes.h"
#include "oracles/frames/stacks.h"

namespace plumbline::harness {

/// A program for oracles/frames/park.py. Its first line is a comment.
struct Scenario {
  std::string name;  ///< It runs as NAME.py.
  std::string source;
  /// No real program is like it. Its first line says so: `# From X.Y,
  /// extreme:`.
  bool extreme = false;
};

/// The files of oracles/frames/scenarios/ that this version can run.
std::vector<Scenario> ScenariosFor(int python);

/// Runs that file with nothing that could change its memory from one run to the
/// next, or put an absolute path in its frames.
Command IsolatedPython(const Python& python, const std::string& folder,
                       const std::string& file);

/// Its next line. Throws InputError, with its errors, if there is none.
std::string ReportOf(Subprocess& child, const Python& python);

class ParkedProgram {
 public:
  /// Throws InputError if the scenarios do not park.
  ParkedProgram(const Python& python, const std::vector<Scenario>& scenarios);

  [[nodiscard]] Subprocess& process() { return process_; }
  /// Its working folder, which has the scenarios' files.
  [[nodiscard]] const std::string& folder() const { return folder_.path(); }
  /// What the interpreter itself says of its stacks.
  [[nodiscard]] const oracle::frames::Stacks& report() const { return report_; }

  /// Ends the program, and returns the path of the core that the kernel wrote.
  /// Nothing if this machine writes none to the working folder.
  std::optional<std::string> AbortWithCore();

 private:
  ScratchFolder folder_;
  Subprocess process_;
  oracle::frames::Stacks report_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_PARKED_PROGRAM_H_
