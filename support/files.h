// Files by path. Failures throw InputError, with the path and the reason.
#ifndef SUPPORT_FILES_H_
#define SUPPORT_FILES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline {

inline constexpr size_t kMaxFileSize = size_t{1} << 30;

/// The whole file; "-" is standard input. Refuses more than `limit` bytes.
std::string ReadFile(const std::string& path, size_t limit = kMaxFileSize);

enum class Durability : uint8_t {
  kSynced,
  kUnsynced,  ///< Much quicker; a power cut, though not a kill, may lose it.
};

/// The descriptor of ours that an output such as "-", /dev/stdout or /dev/fd/3
/// stands for.
std::optional<int> DescriptorNamed(const std::string& path);

/// Replaces the file in one step, so that a failure or a kill leaves the old
/// one whole. Follows a symbolic link. A descriptor, pipe or device is a
/// stream, and is added to.
void WriteFileAtomically(const std::string& path, std::string_view contents,
                         Durability durability = Durability::kSynced);

bool Exists(const std::string& path);
bool IsDirectory(const std::string& path);
bool IsExecutable(const std::string& path);
/// Nothing unless it is a regular file.
std::optional<uint64_t> RegularFileSize(const std::string& path);
void MakeDirectories(const std::string& path);
void RemoveAll(const std::string& path);

/// The paths in `directory`, sorted, without hidden ones. Empty if it is
/// absent.
std::vector<std::string> ListDirectory(const std::string& directory);
/// The same, but only regular files whose names end in `suffix`.
std::vector<std::string> ListFiles(const std::string& directory,
                                   std::string_view suffix = "");

std::string BaseName(const std::string& path);
std::string DirectoryName(const std::string& path);
/// Absolute, with symbolic links resolved as far as the path exists.
std::string RealPath(const std::string& path);

}  // namespace plumbline

#endif  // SUPPORT_FILES_H_
