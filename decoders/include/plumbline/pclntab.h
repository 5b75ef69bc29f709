// Go's runtime symbol table, which every Go binary has, stripped or not. It
// gives the function, file and line of each frame at an address, inlined ones
// included. For Go 1.17 to 1.27, in ELF files for amd64 and arm64.
//
// No byte is trusted. Bad input is a returned Error.
#ifndef PLUMBLINE_PCLNTAB_H_
#define PLUMBLINE_PCLNTAB_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "plumbline/inlining.h"

namespace plumbline::pclntab {

enum class ErrorKind : uint8_t {
  kNotElf,
  kNoTable,       ///< An ELF file, but not a Go program or library.
  kUnsupported,   ///< Another processor, release of Go or way to link.
  kTruncated,     ///< The file ends inside something that it lists.
  kOutOfBounds,   ///< An offset, index or count leads outside its table.
  kOutOfOrder,    ///< Tables or functions are not in rising order.
  kBadVarint,     ///< It is cut, or has more than 32 bits.
  kMissingNul,    ///< A name runs to the end of its table.
  kBadMark,       ///< An inlined call was made outside its function.
  kEndlessChain,  ///< A cycle, or more than inlining::kMaxInlineDepth frames.
};

/// A static string such as "out_of_bounds".
[[nodiscard]] const char* Name(ErrorKind kind) noexcept;

struct Error {
  ErrorKind kind = ErrorKind::kNotElf;
  size_t byte = 0;           ///< Where in the file the fault is.
  const char* message = "";  ///< A static phrase that names the cause.
};

/// Its strings point into the file, or are static. A NUL follows each.
struct Frame {
  std::string_view function;  ///< Whole, such as "main.f[go.shape.int]".
  std::string_view file;      ///< "?" if there is none.
  /// The address asked for. In a parent, its inline mark: an instruction whose
  /// position is that of the call.
  uint64_t address = 0;
  int32_t line = 0;        ///< 0 in padding.
  int32_t start_line = 0;  ///< The function's first line; 0 before Go 1.20.
  bool wrapper = false;    ///< Made by the compiler; tracebacks leave it out.

  friend bool operator==(const Frame&, const Frame&) = default;
};

struct Chain {
  /// How many frames there are, even if fewer fitted. 0 on an error, and at an
  /// address in no Go function.
  size_t depth = 0;
  std::optional<Error> error;
};

class Table {
 public:
  /// An empty table, in which no address has a frame.
  Table();
  Table(Table&& other) noexcept;
  Table& operator=(Table&& other) noexcept;
  ~Table();

  /// Finds the table in a whole ELF file, which must outlive it. It needs no
  /// sections or symbols. After an error the table is empty.
  [[nodiscard]] std::optional<Error> Open(std::span<const uint8_t> file);

  /// Trades memory, about the file's size, for faster lookups. No answer
  /// changes. No other thread may use the table meanwhile.
  void BuildIndex();

  /// Writes the frames at `address`, innermost first, as far as they fit. The
  /// address is an instruction's, as linked: a stack's PC less 1, and less the
  /// load bias. It allocates nothing and takes no lock, so any thread or signal
  /// handler may call it.
  [[nodiscard]] Chain Lookup(uint64_t address,
                             std::span<Frame> frames) const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Serves a table, which must outlive it, to inlining::Builder.
class Symbolizer : public inlining::Symbolizer {
 public:
  /// `load_bias` is what the loader added to the addresses: 0 unless the file
  /// is position-independent.
  explicit Symbolizer(const Table& table, uint64_t load_bias = 0)
      : table_(table), load_bias_(load_bias) {}

  std::optional<inlining::Symbol> Symbolize(inlining::Site site) override;

  /// The last damage that it met, which made a PC unknown.
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }

 private:
  const Table& table_;
  uint64_t load_bias_;
  std::optional<Error> error_;
};

}  // namespace plumbline::pclntab

#endif  // PLUMBLINE_PCLNTAB_H_
