#include "harness/runtime/install.h"

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

std::string Prefix() { return DirectoryName(DirectoryName(ProgramPath())); }

}  // namespace

std::string ProgramPath() { return RealPath("/proc/self/exe"); }

std::string DataRoot() {
  std::string root = Prefix() + "/share/plumbline";
  if (!IsDirectory(root)) {
    throw InputError("cannot find " + Printable(root) +
                     ": keep bin/, libexec/ and share/ together");
  }
  return root;
}

std::string FuzzerFolder() { return Prefix() + "/libexec/plumbline"; }

}  // namespace plumbline::harness
