#include "procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace plumbline::frames {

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

std::optional<std::vector<Region>> WrittenPages(pid_t pid) {
  constexpr uint64_t kPresentOrSwapped = uint64_t{3} << 62;
  constexpr uint64_t kOfAFile = uint64_t{1} << 61;
  const int map = open(ProcPath(pid, "pagemap").c_str(), O_RDONLY | O_CLOEXEC);
  if (map < 0) return std::nullopt;
  const auto page = static_cast<uint64_t>(getpagesize());
  std::vector<Region> regions;
  std::vector<uint64_t> entries(8192);
  for (const std::string& line : ReadLines(ProcPath(pid, "maps"))) {
    char* rest = nullptr;
    uint64_t at = std::strtoull(line.c_str(), &rest, 16);
    const uint64_t end = std::strtoull(rest + 1, &rest, 16);
    while (at < end && std::string_view(rest).starts_with(" rw-p")) {
      const ssize_t size = pread(
          map, entries.data(), 8 * std::min((end - at) / page, entries.size()),
          static_cast<off_t>(8 * (at / page)));
      if (size < 8) break;
      for (const uint64_t entry : std::span(entries).first(size / 8)) {
        if ((entry & kPresentOrSwapped) != 0 && (entry & kOfAFile) == 0) {
          if (regions.empty() || regions.back().end != at)
            regions.push_back({at});
          regions.back().end = at + page;
        }
        at += page;
      }
    }
  }
  close(map);
  return regions;
}

std::string LinkTarget(pid_t pid, std::string_view entry) {
  std::array<char, PATH_MAX> path{};
  const ssize_t size =
      readlink(ProcPath(pid, entry).c_str(), path.data(), path.size());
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
