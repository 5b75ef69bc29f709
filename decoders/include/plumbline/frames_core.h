// The address space that an ELF core file holds. This parses bytes and opens
// nothing; frames_linux.h has the part that finds files and the interpreter.
#ifndef PLUMBLINE_FRAMES_CORE_H_
#define PLUMBLINE_FRAMES_CORE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plumbline/frames.h"

namespace plumbline::frames {

/// Part of a file, mapped into the process.
struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  std::string path;

  friend bool operator==(const Mapping&, const Mapping&) = default;
};

/// A thread, as the kernel has it.
struct KernelThread {
  int32_t id = 0;
  int32_t own_id = 0;  ///< Its id for itself, which differs in a container.
  std::string name;    ///< Empty in a core.
  /// The machine's `user_regs_struct`. Empty unless the thread is stopped.
  std::vector<uint64_t> registers;
  bool secondary = false;  ///< Known not to be its process's first thread.
};

class CoreImage final : public Memory {
 public:
  /// `file` must outlive the image. A core that is cut short is accepted if its
  /// headers and notes are there; what is missing is unreadable.
  [[nodiscard]] static std::optional<CoreImage> Parse(
      std::span<const uint8_t> file, std::string& why_not);

  bool Read(uint64_t address, std::span<uint8_t> out) override;

  /// Cores leave out what a mapped file holds unchanged. This supplies the
  /// file that was mapped as `path`; its bytes must outlive the image.
  void Supply(const std::string& path, std::span<const uint8_t> file);

  /// By address.
  [[nodiscard]] const std::vector<Mapping>& mappings() const;
  [[nodiscard]] const std::vector<KernelThread>& threads() const {
    return threads_;
  }
  /// The memory that the file itself holds.
  [[nodiscard]] std::vector<Region> Heap() const;
  /// ELF's number for the processor.
  [[nodiscard]] uint16_t machine() const { return machine_; }
  /// An address inside the executable, or 0.
  [[nodiscard]] uint64_t entry_point() const;
  /// If the file is cut short, a sentence that says by how much.
  [[nodiscard]] std::optional<std::string> Shortfall() const;

 private:
  struct Segment {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t file_offset = 0;
  };

  CoreImage() = default;
  bool ParseNotes(std::span<const uint8_t> notes);
  bool ParseMappings(std::span<const uint8_t> note);
  [[nodiscard]] std::span<const uint8_t> BytesFrom(uint64_t address) const;

  std::span<const uint8_t> file_;
  uint64_t full_size_ = 0;
  uint64_t entry_point_ = 0;
  uint16_t machine_ = 0;
  std::vector<KernelThread> threads_;
  std::vector<Segment> segments_;
  std::vector<Mapping> mappings_;
  std::map<std::string, std::span<const uint8_t>> supplied_;
};

}  // namespace plumbline::frames

#endif  // PLUMBLINE_FRAMES_CORE_H_
