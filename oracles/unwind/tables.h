// The unwind tables of a process's files. They are not the truth: they say who
// is to blame for a wrong answer.
#ifndef ORACLES_UNWIND_TABLES_H_
#define ORACLES_UNWIND_TABLES_H_

#include <elfutils/libdwfl.h>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace plumbline::oracle::unwind {

// DWARF's numbers on x86-64.
inline constexpr size_t kRbx = 3;
inline constexpr size_t kRbp = 6;
inline constexpr size_t kRsp = 7;
inline constexpr size_t kRip = 16;
inline constexpr uint64_t kRedZone = 128;

using Value = std::optional<uint64_t>;
using Registers = std::array<Value, kRip + 1>;

/// What an unwinder is given of a thread.
struct Sample {
  [[nodiscard]] Value Word(uint64_t address) const;

  Registers registers;
  uint64_t stack_address = 0;
  std::vector<uint8_t> stack;
};

/// How to find the caller's registers, for a run of instructions.
struct Row {
  using Rule = std::vector<Dwarf_Op>;

  /// A register with no rule keeps its value.
  [[nodiscard]] Registers Caller(const Registers& callee,
                                 const Sample& sample) const;
  /// The register that the frame's address is an offset from, if any.
  [[nodiscard]] std::optional<size_t> Base() const;
  /// "CFA = rsp+16, rbx at CFA-16, rip at CFA-8"
  [[nodiscard]] std::string Text() const;

  uint64_t start = 0;
  bool is_signal = false;
  Rule frame_address;
  std::array<Rule, kRip + 1> rules;  ///< The root has none for kRip.
};

struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  bool is_code = false;
  std::string path;
};

class Tables {
 public:
  /// `maps` has the form of /proc/PID/maps.
  explicit Tables(std::string maps);

  /// Null if there is none.
  const Row* RowAt(uint64_t address);
  /// Those of .eh_frame that make the rows of its function, from `start` on.
  std::span<const uint8_t> InstructionsAt(uint64_t address, uint64_t& start);
  /// Both are the same wherever the files are loaded: "libc.so.6 qsort", and
  /// that with "+0x12". A function with no symbol has no name.
  std::string FunctionAt(uint64_t address);
  std::string NameOf(uint64_t address);
  /// As objdump numbers it.
  uint64_t LinkedAddress(uint64_t address);

  [[nodiscard]] const Mapping* MappingAt(uint64_t address) const;
  /// From the file that is mapped there.
  bool Read(uint64_t address, std::span<uint8_t> out) const;

  const std::string maps;
  std::vector<Mapping> mappings;  ///< Those of files.

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  std::map<uint64_t, std::optional<Row>> rows_;
  std::map<uint64_t, std::string> names_;
  std::map<Dwfl_Module*, std::map<uint64_t, std::span<const uint8_t>>>
      instructions_;
};

}  // namespace plumbline::oracle::unwind

#endif  // ORACLES_UNWIND_TABLES_H_
