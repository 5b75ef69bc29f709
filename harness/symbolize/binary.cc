#include "harness/symbolize/binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <set>

#include "harness/symbolize/names.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

// The empty entry is the binary's own folder.
std::string SearchPath(const std::vector<std::string>& folders) {
  std::string path = ":.debug";
  for (const std::string& folder : folders) path += ":" + folder;
  return path + ":/usr/lib/debug";
}

std::string Describe(const pclntab::Error& error) {
  if (error.kind == pclntab::ErrorKind::kNoTable) return error.message;
  return Format("{} (byte {})", error.message, error.byte);
}

}  // namespace

void DeclareDebugSearch(Arguments& arguments, BinaryOptions& options) {
  arguments
      .List("--debug-dir", "DIR", options.debug_folders,
            "Also look here for separate debug files")
      .take = [&options](const std::string& given) {
    const std::string folder = RealPath(given);
    if (!IsDirectory(given) || Contains(folder, ":")) {
      throw InputError(Format(
          "--debug-dir {}: {}", Printable(given),
          IsDirectory(given) ? "elfutils cannot search a path that has a colon"
                             : "it is not a folder"));
    }
    options.debug_folders.push_back(folder);
  };
  arguments.Flag("--debuginfod", options.debuginfod,
                 "Also ask the servers in $DEBUGINFOD_URLS for them");
}

void DeclareBinary(Arguments& arguments, BinaryOptions& options,
                   const std::string& help) {
  Argument& binary = arguments.Text("--binary", "EXE", options.path, help);
  binary.Reads("binary");
  // An unset shell variable must not turn the option off.
  binary.take = [&options](const std::string& given) {
    if (given.empty()) throw InputError("--binary: the path is empty");
    options.path = given;
  };
  DeclareDebugSearch(arguments, options);
}

Binary::Binary(BinaryOptions options, const std::string& option)
    : options_(std::move(options)),
      label_(option + Printable(path())),
      search_path_(SearchPath(options_.debug_folders)),
      callbacks_{.find_debuginfo = dwfl_standard_find_debuginfo,
                 .debuginfo_path = &search_path_text_},
      session_(dwfl_begin(&callbacks_), dwfl_end) {
  // Some distributions set it for everyone, so it is not a request.
  if (!options_.debuginfod) unsetenv("DEBUGINFOD_URLS");
  if (options_.debuginfod && Inherited("DEBUGINFOD_URLS").empty())
    throw InputError("--debuginfod: DEBUGINFOD_URLS names no server");
  const int fd = OpenFile();
  // With no bias, libdwfl's addresses are those as linked.
  module_ = dwfl_report_elf(session_.get(), "", RealPath(path()).c_str(), fd, 0,
                            true);
  if (module_ == nullptr) {
    close(fd);
    Fail(Format("not an ELF file that can be loaded: {}", dwfl_errmsg(-1)));
  }
  dwfl_report_end(session_.get(), nullptr, nullptr);
  GElf_Addr bias = 0;
  elf_ = dwfl_module_getelf(module_, &bias);
  GElf_Ehdr header;
  if (gelf_getehdr(elf_, &header) == nullptr ||
      (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
    Fail("not an executable or a shared library");
  }
  code_ = std::make_unique<MachineCode>(elf_, header);
  OpenGo();
  // A stripped Go program's dynamic symbols name none of its Go code.
  const bool is_bare_go =
      !go_problem_.empty() && SectionNamed(elf_, ".symtab") == nullptr;
  if (!go_ && Dwarf() == nullptr && (is_bare_go || Symbols() == nullptr))
    RequireInlineChains();
}

int Binary::OpenFile() const {
  if (RegularFileSize(path())) {
    const int fd = open(path().c_str(), O_RDONLY | O_CLOEXEC);
    if (fd < 0) Fail(std::strerror(errno));
    return fd;
  }
  // libelf cannot read a pipe.
  const std::string piped = ReadFile(path());
  const int fd = memfd_create("binary", MFD_CLOEXEC);
  if (write(fd, piped.data(), piped.size()) != std::ssize(piped))
    Fail(std::strerror(errno));
  return fd;
}

void Binary::OpenGo() {
  using pclntab::ErrorKind;
  size_t size = 0;
  const char* bytes = elf_rawfile(elf_, &size);
  go_ = OpenGoTable(AsBytes({bytes, size}), go_error_);
  if (go_) return;
  // A debug file keeps the binary's headers, but not what they point to.
  const ErrorKind kind = go_error_->kind;
  const bool damaged =
      kind != ErrorKind::kNoTable && kind != ErrorKind::kUnsupported;
  if (damaged && Dwarf() == nullptr) ThrowIfDamaged();
  // With no sections to tell by, it may be a Go program.
  bool is_go =
      kind == ErrorKind::kUnsupported && elf_nextscn(elf_, nullptr) == nullptr;
  for (const char* name : {".note.go.buildid", ".go.buildinfo", ".gopclntab"})
    is_go |= SectionNamed(elf_, name) != nullptr;
  if (is_go) go_problem_ = Describe(*go_error_);
  std::string_view there =
      std::string_view(bytes, size).substr(go_error_->byte);
  if (kind == ErrorKind::kUnsupported && there.starts_with("go1.")) {
    // Even its DWARF is no guide, as wrappers are known there by their names.
    Fail(Format(
        "{}: {}. It takes a newer Plumbline", go_error_->message,
        Excerpt(there.substr(0, there.find_first_not_of("0123456789", 4)))));
  }
  go_error_.reset();
}

SymbolSource* Binary::Dwarf() {
  if (!debug_files_) {
    debug_files_.emplace(module_, path(), options_.debug_folders);
    dwarf_ = OpenDwarf(debug_files_->dwarf(), debug_files_->bias(),
                       [this](uint64_t address) { return SymbolsAt(address); });
  }
  return dwarf_.get();
}

SymbolSource* Binary::Symbols() {
  if (!symbols_) symbols_ = OpenSymbolTable(module_);
  return symbols_->get();
}

std::vector<SourceFrame> Binary::InlineChain(uint64_t address) {
  std::vector<SourceFrame> chain;
  if (go_) chain = go_->FramesAt(address);
  if (chain.empty() && Dwarf() != nullptr) chain = Dwarf()->FramesAt(address);
  return chain;
}

std::vector<SourceFrame> Binary::FramesAt(uint64_t address) {
  std::vector<SourceFrame> chain = InlineChain(address);
  return chain.empty() && Symbols() != nullptr ? Symbols()->FramesAt(address)
                                               : chain;
}

std::vector<std::string> Binary::SymbolsAt(uint64_t address) {
  if (Symbols() == nullptr) return {};
  return Symbols()->SymbolsAt(address);
}

bool Binary::AreFolded(const std::vector<std::string>& symbols) {
  // A constructor has two symbols, which demangle alike.
  std::set<std::string> functions;
  for (const std::string& symbol : symbols) {
    if (Dwarf() != nullptr && Dwarf()->Defines(symbol))
      functions.insert(Demangle(symbol));
  }
  return functions.size() > 1;
}

void Binary::WarnOfMissingDwarf() const {
  if (!DwarfProblem().empty())
    PrintNote(Format("warning: {}: {}", label_, DwarfProblem()));
}

void Binary::Fail(std::string_view reason) const {
  throw InputError(Format("{}: {}", label_, reason));
}

void Binary::ThrowIfDamaged() const {
  if (go_error_) Fail("it is damaged: " + Describe(*go_error_));
}

void Binary::RequireInlineChains() const {
  if (go_ || dwarf_) return;
  if (!DwarfProblem().empty()) Fail(DwarfProblem());
  if (!go_problem_.empty())
    Fail(go_problem_ + ", and it has no debug information (DWARF)");
  const std::string id = BuildId();
  Fail(
      Format("it has no debug information (DWARF) and no Go table. If it has a "
             "debug file, give that in its place{}. "
             "Otherwise build it with -g, do not strip it, and record any "
             "profile again, as a new build has a new build id",
             id.size() > 2
                 ? Format(", or a --debug-dir that has .build-id/{}/{}.debug",
                          id.substr(0, 2), id.substr(2))
                 : ""));
}

std::string Binary::BuildId() const {
  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &id);
  if (size <= 0) return "";
  return ToHex({static_cast<const uint8_t*>(id), static_cast<size_t>(size)});
}

std::string Binary::GoBuildId() const {
  Elf_Data* data = elf_getdata(SectionNamed(elf_, ".note.go.buildid"), nullptr);
  GElf_Nhdr note;
  size_t name = 0;
  size_t id = 0;
  if (gelf_getnote(data, 0, &note, &name, &id) == 0) return "";
  return {static_cast<const char*>(data->d_buf) + id, note.n_descsz};
}

}  // namespace plumbline::harness
