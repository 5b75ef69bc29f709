// A model of a CPython process: what it runs, and what its stacks then are.
// It goes by version numbers, where the decoder goes by layout fields.
#ifndef ORACLES_FRAMES_PROCESS_H_
#define ORACLES_FRAMES_PROCESS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracles/choices.h"

namespace plumbline::oracle::frames {

#include "oracles/frames/offsets.inc"

struct Text {
  std::u32string characters;
  bool subclass = false;
};

struct Code {
  Text name;
  Text file;
  int32_t first_line = 1;
  /// The line of each two-byte unit. The table can end before the bytecode.
  std::vector<std::optional<int32_t>> lines;
  int units = 1;
  int first_traceable = 0;
  bool table_is_subclass = false;
  std::string table;  ///< Says what `lines` does. If empty, it is made of them.
};

/// What has gone wrong at one call.
enum class Damage : uint8_t {
  kNone,
  kFrameUnmapped,
  kFrameOverwritten,
  kFrameLoops,
  kGeneratorYielded,
  kCodeUnmapped,
  kCodeIsStr,
  kInstructionAfterEnd,
  kInstructionBeforeStart,
  kInstructionOdd,
  kCopyIndexTooLarge,
  kCopiesUnmapped,
  kNameUnmapped,
  kNameIsBytes,
  kNameTypeIsImpostor,
  kNameTypeLoops,
  kNameWidthImpossible,
  kNameNotAscii,
  kNameBeyondUnicode,
  kNameHuge,
  kFileDataUnmapped,
  kTableIsStr,
  kTableMalformed,
  kTableHuge,
};

struct Call {
  size_t code = 0;
  int unit = 0;  ///< -1 before the first instruction, up to 3.12.
  bool generator = false;
  bool from_c = false;  ///< It began a native evaluation frame.
  bool tagged = false;
  bool below_hidden = false;  ///< A hidden frame stands between it and callees.
  int bytecode_copy = 0;
  Damage damage = Damage::kNone;
  size_t loops_to = 0;  ///< For kFrameLoops: this call or a younger one.
};

/// What has gone wrong with the pointer to the next item of a list.
enum class Next : uint8_t { kSound, kUnmapped, kLoops, kStranger };

struct Thread {
  std::vector<Call> calls;  ///< Leaf first.
  Next next = Next::kSound;
};

struct Interpreter {
  std::vector<Thread> threads;
  Next next = Next::kSound;  ///< Never kStranger.
};

struct Process {
  size_t build = 0;  ///< A column of offsets.inc.
  std::vector<Code> codes;
  std::vector<Interpreter> interpreters;

  [[nodiscard]] int python() const { return kPython[build]; }
  [[nodiscard]] bool free_threaded() const { return kFreeThreaded[build] != 0; }
};

/// On 3.11 and 3.12, a call that has run no instruction may not be linked yet.
[[nodiscard]] bool IsHalfLinked(const Process& process, const Thread& thread);

/// The builds, by column: "3.12", "3.14t".
[[nodiscard]] std::span<const std::string> BuildNames();

/// An index into `builds`. An input may start by naming its build, as in
/// "build=3.16;". Otherwise its first byte picks one of eight fixed builds, so
/// that a new build changes the meaning of no stored input.
[[nodiscard]] size_t ChooseBuild(
    Choices& choices, std::span<const std::string> builds = BuildNames());

/// Any but kNone.
[[nodiscard]] Damage GenerateDamage(Choices& choices);

/// With no choices left, it has one thread that is three calls deep. Most
/// threads get `damage` at one call, and with it some lists are damaged too.
[[nodiscard]] Process GenerateProcess(Choices& choices, size_t build,
                                      Damage damage = Damage::kNone);

/// One thread, `depth` calls deep.
[[nodiscard]] Process DeepProcess(size_t build, size_t depth);

/// One for each form of line-table entry, with a function named after it.
[[nodiscard]] std::vector<Process> LineFormProcesses(size_t build);

[[nodiscard]] constexpr uint64_t ThreadId(size_t interpreter, size_t thread) {
  return 100 * (interpreter + 1) + thread;
}

}  // namespace plumbline::oracle::frames

#endif  // ORACLES_FRAMES_PROCESS_H_
