#include "harness/process/scratch.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {

ScratchFolder::ScratchFolder() {
  const std::string parent = Inherited("TMPDIR", "/tmp");
  path_ = RealPath(parent) + "/plumbline-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) {
    throw InputError(Format("cannot create a folder in {}: {}",
                            Printable(parent), std::strerror(errno)));
  }
}

ScratchFolder::~ScratchFolder() {
  try {
    if (!kept_) RemoveAll(path_);
  } catch (const InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
}

std::string ScratchFolder::Write(const std::string& name,
                                 std::string_view contents) const {
  std::string path = path_ + "/" + name;
  MakeDirectories(DirectoryName(path));
  WriteFileAtomically(path, contents, Durability::kUnsynced);
  return path;
}

}  // namespace plumbline::harness
