#include "harness/symbolize/binary_options.h"

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {

void DeclareDebugSearch(Arguments& arguments, BinaryOptions& options) {
  arguments
      .List("--debug-dir", "DIR", options.debug_folders,
            "Also look here for separate debug files")
      .take = [&options](const std::string& given) {
    const std::string folder = RealPath(given);
    if (!IsDirectory(given) || Contains(folder, ":")) {
      throw InputError(Format(
          "--debug-dir {}: {}", Printable(given),
          IsDirectory(given) ? "elfutils cannot search a path that has a colon"
                             : "it is not a folder"));
    }
    options.debug_folders.push_back(folder);
  };
  arguments.Flag("--debuginfod", options.debuginfod,
                 "Also ask the servers in $DEBUGINFOD_URLS for them");
}

void DeclareBinary(Arguments& arguments, BinaryOptions& options,
                   const std::string& help) {
  Argument& binary = arguments.Text("--binary", "EXE", options.path, help);
  binary.Reads("binary");
  // An unset shell variable must not turn the option off.
  binary.take = [&options](const std::string& given) {
    if (given.empty()) throw InputError("--binary: the path is empty");
    options.path = given;
  };
  DeclareDebugSearch(arguments, options);
}

}  // namespace plumbline::harness
