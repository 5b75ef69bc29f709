// Checks the files that a command line names, before the command runs.
#include "cli/command.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "harness/process/subprocess.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

// Equal for all names of one file or pipe. Empty for a device, which keeps
// nothing.
std::string Identity(const std::string& path, bool written) {
  struct stat status {};
  if (path == "-" ? fstat(written ? STDOUT_FILENO : STDIN_FILENO, &status) != 0
                  : stat(path.c_str(), &status) != 0) {
    return written ? RealPath(path) : "";
  }
  if (!S_ISREG(status.st_mode) && !(written && S_ISFIFO(status.st_mode)))
    return "";
  return Format("{}:{}", status.st_dev, status.st_ino);
}

// A word of a command may be on PATH, or be a whole command for a shell.
std::vector<std::string> PathsIn(const GivenArgument& given) {
  std::vector<std::string> paths = {given.value};
  if (given.argument.file_format != "program") return paths;
  for (const std::string_view word : Split(given.value, " \t\n;&|<>()='\"")) {
    paths.emplace_back(word);
    if (const auto found = harness::FindProgram(paths.back()))
      paths.push_back(*found);
  }
  return paths;
}

std::string Name(const GivenArgument& file) {
  const std::string& name = file.argument.name;
  return Format("{} {}", name.substr(0, name.find(',')), Printable(file.value));
}

void RequireWritable(const GivenArgument& output) {
  const std::string& path = output.value;
  if (DescriptorNamed(path)) return;
  if (access((Exists(path) ? path : DirectoryName(RealPath(path))).c_str(),
             W_OK) != 0) {
    throw InputError(
        Format("cannot write {}: {}", Printable(path), std::strerror(errno)));
  }
  // Programs and cores are inputs that a command may find for itself.
  std::string magic(4, '\0');
  if (RegularFileSize(path)) std::ifstream(path).read(magic.data(), 4);
  if (magic == "\177ELF")
    throw InputError(
        Name(output) +
        " would overwrite a program or a core dump; choose another name");
}

}  // namespace

void GuardFiles(const std::vector<GivenArgument>& given) {
  for (const GivenArgument& output : given) {
    // As in `--junit "$UNSET"`, which asks for no file.
    if (!output.argument.written || output.value.empty()) continue;
    const std::string identity = Identity(output.value, true);
    const std::optional<int> stream = DescriptorNamed(output.value);
    const bool is_standard = stream == STDOUT_FILENO;
    for (const GivenArgument& other : given) {
      const Argument& use = other.argument;
      if (is_standard && use.name == "--json") {
        throw InputError(Name(output) +
                         " and --json cannot share standard output");
      }
      // A stream is added to, which spoils even a file of its own format.
      const bool harmless =
          use.file_format == output.argument.file_format && !stream;
      if (&other == &output || use.file_format.empty() || harmless) continue;
      for (const std::string& path : PathsIn(other)) {
        if (identity.empty() || Identity(path, use.written) != identity)
          continue;
        throw InputError(
            Format("{} would overwrite the {} {}; choose another name",
                   Name(output), use.file_format, Printable(path)));
      }
    }
    RequireWritable(output);
    if (is_standard) PrintToErrorsInstead();
  }
}

}  // namespace plumbline::cli
