#ifndef DECODERS_FRAMES_LINUX_MAPPED_FILE_H_
#define DECODERS_FRAMES_LINUX_MAPPED_FILE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace plumbline::frames {

/// A regular file, mapped for reading. Cores are large and mostly unread.
class MappedFile {
 public:
  /// Null on failure, with `errno` set: EINVAL if it is no regular file.
  static std::unique_ptr<MappedFile> Open(const std::string& path);

  explicit MappedFile(std::span<const uint8_t> mapped) : bytes_(mapped) {}
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  std::span<const uint8_t> bytes_;
};

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_MAPPED_FILE_H_
