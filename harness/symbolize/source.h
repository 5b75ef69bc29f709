// Each way of knowing what is at an address is a file behind this interface.
#ifndef HARNESS_SYMBOLIZE_SOURCE_H_
#define HARNESS_SYMBOLIZE_SOURCE_H_

#include <elfutils/libdwfl.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plumbline/pclntab.h"
#include "support/text.h"

namespace plumbline::harness {

struct SourceFrame {
  std::string name;  ///< With its namespaces and classes, if they are known.
  std::string linkage_name;  ///< Mangled; empty in Go and C.
  std::string file;
  int64_t line = 0;
  int64_t start_line = 0;
  bool is_go = false;
  /// Made by the compiler; profiles may leave it out.
  bool is_wrapper = false;
  /// In an inline parent, the address by which Go's stacks list it.
  std::optional<uint64_t> mark;

  /// Set if the binary does not say which class or namespace it is in.
  bool lacks_scopes = false;

  /// With no linkage name: `name`, with the line and column of each lambda or
  /// overload in it, as in "f@3:13::{unnamed type@5:16}::operator()".
  std::string distinct_name;

  /// The most exact of its names.
  [[nodiscard]] const std::string& symbol() const {
    if (!linkage_name.empty()) return linkage_name;
    return distinct_name.empty() ? name : distinct_name;
  }
};

/// A function's code, as linked.
struct Extent {
  uint64_t start = 0;
  uint64_t size = 0;
};

class SymbolSource {
 public:
  virtual ~SymbolSource() = default;

  /// At an address as linked, innermost first. Empty if this source cannot
  /// tell.
  virtual std::vector<SourceFrame> FramesAt(uint64_t address) = 0;

  /// The symbols of the function at an address, if this is a symbol table.
  /// The one that callers know it by comes first.
  virtual std::vector<std::string> SymbolsAt(uint64_t /*address*/) {
    return {};
  }

  /// Of the function at an address, if this is a symbol table.
  virtual std::optional<Extent> ExtentAt(uint64_t /*address*/) {
    return std::nullopt;
  }

  /// Whether a function of that symbol has a body in the source, as an alias
  /// has not. Only DWARF can tell.
  virtual bool Defines(std::string_view /*symbol*/) { return false; }
};

// Each gives null if the file has no such thing. What it takes must outlive it.

/// Sets `error` when it gives null, and when a lookup meets damage.
std::unique_ptr<SymbolSource> OpenGoTable(ByteView file,
                                          std::optional<pclntab::Error>& error);
using SymbolsAtAddress = std::function<std::vector<std::string>(uint64_t)>;
/// It asks `symbols_at` for the names that DWARF lacks.
std::unique_ptr<SymbolSource> OpenDwarf(Dwarf* dwarf, Dwarf_Addr bias,
                                        SymbolsAtAddress symbols_at);
/// It knows only the outermost function's name.
std::unique_ptr<SymbolSource> OpenSymbolTable(Dwfl_Module* module);

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_SOURCE_H_
