// Go programs whose frames are known because we chose them, and the ELF files
// that a linker would make of them.
#ifndef ORACLES_PCLNTAB_GENERATOR_H_
#define ORACLES_PCLNTAB_GENERATOR_H_

#include "oracles/choices.h"
#include "oracles/pclntab/model.h"

namespace plumbline::oracle::pclntab {

struct Name {
  std::string text;
  int32_t start_line = 0;
  bool wrapper = false;
};

/// Instructions with one position.
struct Run {
  uint32_t quanta = 1;
  int32_t file = 0;  ///< Into Program::files.
  int32_t line = 1;
  int32_t call = -1;  ///< Into Function::calls, if it was inlined.
};

struct InlinedCall {
  Name callee;
  size_t mark = 0;  ///< The run that has the call's position.
};

struct Function {
  Name name;
  std::vector<Run> runs;
  std::vector<InlinedCall> calls;
  size_t padding = 0;  ///< Quanta that no value table covers.
  // Tables that say nothing of frames, beyond those that it must have.
  size_t more_pcdata = 0;
  size_t more_funcdata = 0;
};

enum class Pointers : uint8_t {
  kFixed,          ///< Not position-independent.
  kAlsoRelocated,  ///< As Go's linker and GNU ld write them.
  kOnlyRelocated,  ///< As lld does.
};

struct Program {
  int release = 26;  ///< Of Go.
  bool arm64 = false;
  Pointers pointers = Pointers::kFixed;
  uint32_t c_code = 0;  ///< Bytes before `runtime.text`.
  bool decoy = false;   ///< It embeds another Go binary.
  std::vector<std::optional<std::string>> files;  ///< None if it was dropped.
  std::vector<Function> functions;
  std::string version;  ///< In its build information, if it has any.

  [[nodiscard]] uint32_t quantum() const { return arm64 ? 4 : 1; }
  /// Where the code starts, C included.
  [[nodiscard]] uint64_t code_address() const {
    return pointers == Pointers::kFixed ? 0x401000 : 0x1000;
  }
  /// Of a run; past the last run, that of the padding.
  [[nodiscard]] uint32_t OffsetOf(const Function& function, size_t run) const;
  /// Each function's entry, and then the last one's end.
  [[nodiscard]] std::vector<uint64_t> Entries() const;
  /// By address: both ends of each run and padding, and some outside.
  [[nodiscard]] std::map<uint64_t, Answer> Truth() const;
};

inline constexpr size_t kHeaderSize = 3;
inline constexpr size_t kRecordSize = 4;
/// Later bytes are ignored, as a check's time grows with the cube of the depth.
inline constexpr size_t kMaxChoices = kHeaderSize + 24 * kRecordSize;

/// Of Go 1.17 to 1.26, as stored inputs depend on; a caller may raise that.
Program Generate(Choices choices);

std::vector<uint8_t> Link(const Program& program);

/// A program of any release with only such lines and files as Go's compiler
/// gives. Some have names, paths and inline chains as long as real ones.
Program GenerateOrdinary(Random& random, size_t records);

/// What sets a binary apart.
struct Build {
  int release = 20;  ///< The first with such a table: 17, 18, 20 or 26.
  bool arm64 = false;
  bool position_independent = false;
  bool lld = false;      ///< Its pointers are only in relocations.
  bool c_first = false;  ///< C comes before `runtime.text`.
  bool decoy = false;
  size_t table_offset = 0;
  size_t record_offset = 0;  ///< Of the function at `address`.
};
Build BuildOf(std::span<const uint8_t> file, uint64_t address = 0);

/// Gives a generated file with a sound table room for its code, and what else
/// its linker would write, but for symbols, types and variables.
std::vector<uint8_t> WithSections(std::span<const uint8_t> file);

}  // namespace plumbline::oracle::pclntab

#endif  // ORACLES_PCLNTAB_GENERATOR_H_
