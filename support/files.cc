#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void Fail(std::string_view action, const std::string& path,
                       std::string_view reason) {
  throw InputError(Format("cannot {} {}: {}", action, Printable(path), reason));
}

class OpenFile {
 public:
  explicit OpenFile(int fd) : fd_(fd) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (fd_ >= 0) close(fd_);
  }
  [[nodiscard]] int fd() const { return fd_; }

 private:
  int fd_;
};

bool WriteAll(int fd, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(fd, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) contents.remove_prefix(written);
  }
  return true;
}

}  // namespace

std::string ReadFile(const std::string& path, size_t limit) {
  const OpenFile file(path == "-" ? dup(STDIN_FILENO)
                                  : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.fd() < 0 || fstat(file.fd(), &status) != 0) {
    Fail("read", path, std::strerror(errno));
  }
  const auto refuse_past_limit = [&](size_t size) {
    if (size <= limit) return;
    Fail("read", path, "it is over the limit of " + Counted(limit, "byte"));
  };
  if (S_ISREG(status.st_mode)) refuse_past_limit(status.st_size);
  std::string contents;
  if (S_ISREG(status.st_mode)) contents.reserve(status.st_size);
  std::array<char, 65536> buffer;
  while (const ssize_t size = read(file.fd(), buffer.data(), buffer.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) Fail("read", path, std::strerror(errno));
    refuse_past_limit(contents.size() + size);
    contents.append(buffer.data(), size);
  }
  return contents;
}

std::optional<int> DescriptorNamed(const std::string& path) {
  constexpr int kMostLinks = 40;  // As in the kernel.
  if (path == "-") return STDOUT_FILENO;
  std::error_code error;
  fs::path name = fs::absolute(path, error);
  for (int i = 0; i < kMostLinks && fs::is_symlink(name, error); ++i) {
    if (fs::equivalent(name.parent_path(), "/proc/self/fd", error)) {
      return ParseNumber<int>(name.filename().string());
    }
    name = name.parent_path() / fs::read_symlink(name, error);
  }
  return std::nullopt;
}

void WriteFileAtomically(const std::string& path, std::string_view contents,
                         Durability durability) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  const std::optional<int> stream = DescriptorNamed(path);
  if (stream || (exists && !S_ISREG(old.st_mode))) {
    const OpenFile file(stream ? dup(*stream)
                               : open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (file.fd() < 0 || !WriteAll(file.fd(), contents)) {
      Fail("write", path, std::strerror(errno));
    }
    return;
  }
  const std::string target = RealPath(path);
  const std::string draft =
      Format("{}/.plumbline-{}.tmp", DirectoryName(target), getpid());
  unlink(draft.c_str());  // A killed process may have had this id.
  const OpenFile file(
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.fd() < 0 || (exists && fchmod(file.fd(), old.st_mode) != 0) ||
      !WriteAll(file.fd(), contents) ||
      (durability == Durability::kSynced && fdatasync(file.fd()) != 0) ||
      rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    Fail("write", path, std::strerror(cause));
  }
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool IsDirectory(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool IsExecutable(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && !IsDirectory(path);
}

std::optional<uint64_t> RegularFileSize(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode))
    return std::nullopt;
  return file.st_size;
}

void MakeDirectories(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) Fail("create", path, error.message());
}

void RemoveAll(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) Fail("remove", path, error.message());
}

std::vector<std::string> ListDirectory(const std::string& directory) {
  std::vector<std::string> paths;
  std::error_code error;
  if (!IsDirectory(directory)) return paths;
  for (fs::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) {
      paths.push_back(entry->path().string());
    }
  }
  if (error) Fail("list", directory, error.message());
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> ListFiles(const std::string& directory,
                                   std::string_view suffix) {
  std::vector<std::string> paths = ListDirectory(directory);
  std::erase_if(paths, [&](const std::string& path) {
    std::error_code ignored;
    return !path.ends_with(suffix) || !fs::is_regular_file(path, ignored);
  });
  return paths;
}

std::string BaseName(const std::string& path) {
  const std::vector<std::string_view> parts = Split(path, "/");
  return parts.empty() ? path : std::string(parts.back());
}

std::string DirectoryName(const std::string& path) {
  const std::string parent = fs::path(path).parent_path().string();
  return parent.empty() ? "." : parent;
}

std::string RealPath(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real.string();
}

}  // namespace plumbline
