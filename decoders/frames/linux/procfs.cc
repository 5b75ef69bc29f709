#include "procfs.h"

#include <dirent.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace plumbline::frames {
namespace {

std::vector<std::string> ReadLines(const std::string& path) {
  std::vector<std::string> lines;
  FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return lines;
  char* line = nullptr;
  size_t capacity = 0;
  for (ssize_t size = 0; (size = getline(&line, &capacity, file)) > 0;) {
    lines.emplace_back(line, static_cast<size_t>(size - 1));
  }
  std::free(line);
  (void)std::fclose(file);
  return lines;
}

}  // namespace

std::string ProcPath(pid_t pid, std::string_view entry) {
  return "/proc/" + std::to_string(pid) + "/" + std::string(entry);
}

std::vector<Mapping> MappedFiles(pid_t pid) {
  std::vector<Mapping> mappings;
  // START-END PERMISSIONS OFFSET DEVICE INODE PATH
  for (const std::string& line : ReadLines(ProcPath(pid, "maps"))) {
    const size_t path = line.find(" /");
    if (path == std::string::npos) continue;
    constexpr size_t kPermissionsWidth = 6;
    char* rest = nullptr;
    Mapping& mapping = mappings.emplace_back();
    mapping.start = std::strtoull(line.c_str(), &rest, 16);
    mapping.end = std::strtoull(rest + 1, &rest, 16);
    mapping.file_offset = std::strtoull(rest + kPermissionsWidth, nullptr, 16);
    mapping.path = line.substr(path + 1);
  }
  return mappings;
}

std::string ExecutablePath(pid_t pid) {
  std::array<char, PATH_MAX> path{};
  const ssize_t size =
      readlink(ProcPath(pid, "exe").c_str(), path.data(), path.size());
  return {path.data(), size < 0 ? 0 : static_cast<size_t>(size)};
}

std::vector<pid_t> ThreadIds(pid_t pid) {
  std::vector<pid_t> ids;
  DIR* folder = opendir(ProcPath(pid, "task").c_str());
  if (folder == nullptr) return ids;
  while (const dirent* entry = readdir(folder)) {
    const auto id = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    if (id > 0) ids.push_back(id);
  }
  closedir(folder);
  return ids;
}

std::string StatusField(pid_t pid, std::string_view name) {
  const std::string prefix = std::string(name) + ":\t";
  for (const std::string& line : ReadLines(ProcPath(pid, "status"))) {
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  }
  return "";
}

bool HasExited(pid_t pid) {
  const std::string state = StatusField(pid, "State");
  return state.empty() || state[0] == 'Z' || state[0] == 'X';
}

pid_t LiveThreadOf(pid_t pid) {
  if (!HasExited(pid)) return pid;
  for (const pid_t thread : ThreadIds(pid)) {
    if (!HasExited(thread)) return thread;
  }
  return pid;
}

ReaderError GoneError(pid_t pid) {
  return {ReaderError::Kind::kGone,
          "process " + std::to_string(pid) + " does not exist, or has exited"};
}

ReaderError NoPermissionError(pid_t pid) {
  return {ReaderError::Kind::kNoPermission,
          "no permission to read process " + std::to_string(pid) +
              ": that takes its own user and kernel.yama.ptrace_scope = 0, or "
              "root (in a container, with CAP_SYS_PTRACE)"};
}

}  // namespace plumbline::frames
