// An ELF file, with all its sources of symbols.
#ifndef HARNESS_SYMBOLIZE_BINARY_H_
#define HARNESS_SYMBOLIZE_BINARY_H_

#include "harness/symbolize/debug_files.h"
#include "harness/symbolize/machine_code.h"
#include "harness/symbolize/source.h"
#include "support/arguments.h"

namespace plumbline::harness {

/// Where a binary and its debug files are.
struct BinaryOptions {
  std::string path;
  std::vector<std::string> debug_folders;
  bool debuginfod = false;
};

/// Declares --debug-dir and --debuginfod.
void DeclareDebugSearch(Arguments& arguments, BinaryOptions& options);
/// Declares those and --binary.
void DeclareBinary(Arguments& arguments, BinaryOptions& options,
                   const std::string& help);

class Binary {
 public:
  /// Throws InputError unless it is an ELF file with some source, and any Go
  /// table in it is sound. Errors put `option` before its path.
  Binary(BinaryOptions options, const std::string& option);
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;

  /// At an address as linked, innermost first, by Go's table or else by DWARF.
  std::vector<SourceFrame> InlineChain(uint64_t address);

  /// The same, or else the name that the symbol table has.
  std::vector<SourceFrame> FramesAt(uint64_t address);

  /// The symbol table's names for the function at an address.
  std::vector<std::string> SymbolsAt(uint64_t address);

  /// Where the symbol table says that function is.
  std::optional<Extent> ExtentAt(uint64_t address) {
    return Symbols() == nullptr ? std::nullopt : Symbols()->ExtentAt(address);
  }

  /// Whether those are different functions, which were made to share one body.
  bool AreFolded(const std::vector<std::string>& symbols);

  /// Why some of its DWARF is out of reach, once that was sought; or else
  /// empty.
  [[nodiscard]] std::string DwarfProblem() const {
    return debug_files_ ? debug_files_->problem() : "";
  }
  void WarnOfMissingDwarf() const;

  /// Throws InputError if a lookup has met damage, and so gave nothing.
  void ThrowIfDamaged() const;

  /// Throws InputError if it has only a symbol table.
  void RequireInlineChains() const;

  /// Why Go's table cannot be used, if this is a Go program; or else empty.
  [[nodiscard]] const std::string& go_problem() const { return go_problem_; }

  [[noreturn]] void Fail(std::string_view reason) const;

  [[nodiscard]] const std::string& path() const { return options_.path; }
  [[nodiscard]] const MachineCode& code() const { return *code_; }

  /// The GNU build id in hex, or empty.
  [[nodiscard]] std::string BuildId() const;
  /// What `go tool buildid` prints, or empty.
  [[nodiscard]] std::string GoBuildId() const;

  [[nodiscard]] std::optional<uint64_t> LinkedAddress(
      uint64_t address, const pprof::MappedFile& mapping) const {
    return code().LinkedAddress(address, mapping);
  }

 private:
  [[nodiscard]] int OpenFile() const;
  void OpenGo();
  SymbolSource* Symbols();
  SymbolSource* Dwarf();

  BinaryOptions options_;
  std::string label_;
  std::string search_path_;
  char* search_path_text_ = search_path_.data();
  Dwfl_Callbacks callbacks_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  Elf* elf_ = nullptr;
  std::unique_ptr<MachineCode> code_;

  std::optional<pclntab::Error> go_error_;
  std::string go_problem_;
  std::unique_ptr<SymbolSource> go_;
  // A Go program seldom needs these, and they are slow to open.
  std::optional<DebugFiles> debug_files_;
  std::unique_ptr<SymbolSource> dwarf_;
  std::optional<std::unique_ptr<SymbolSource>> symbols_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_BINARY_H_
