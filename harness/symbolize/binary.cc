#include "harness/symbolize/binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "harness/process/memory_limit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr uint64_t kPage = 4096;

// It looks by build id, and beside the binary. What it finds is input too.
template <typename... Arguments>
int FindDebugFile(Arguments... arguments) {
  const int fd = dwfl_standard_find_debuginfo(arguments...);
  if (fd >= 0) CountInput(lseek(fd, 0, SEEK_END));
  return fd;
}

constexpr Dwfl_Callbacks kCallbacks = {.find_debuginfo = FindDebugFile};

std::string Describe(const pclntab::Error& error) {
  if (error.kind == pclntab::ErrorKind::kNoTable) return error.message;
  return Format("{} (byte {})", error.message, error.byte);
}

}  // namespace

Binary::Binary(const std::string& path, std::string label)
    : path_(path),
      label_(std::move(label)),
      session_(dwfl_begin(&kCallbacks), dwfl_end) {
  const int fd = OpenFile();
  // With no bias, libdwfl's addresses are those as linked.
  module_ = dwfl_report_elf(session_.get(), "", path.c_str(), fd, 0, true);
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
  movable_ = header.e_type == ET_DYN;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf_, i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      code_.push_back(segment);
  }
  OpenGo();
  if (go_ || Dwarf() != nullptr) return;
  symbols_ = OpenSymbolTable(module_);
  if (!*symbols_) RequireInlineChains();
}

int Binary::OpenFile() const {
  if (const std::optional<uint64_t> size = RegularFileSize(path_)) {
    CountInput(*size);
    const int fd = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
    if (fd < 0) Fail(std::strerror(errno));
    return fd;
  }
  // libelf cannot read a pipe.
  const std::string piped = ReadInput([&] { return ReadFile(path_); });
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
  if (Section(".note.go.buildid") != nullptr ||
      Section(".go.buildinfo") != nullptr) {
    go_problem_ = Describe(*go_error_);
  }
  go_error_.reset();
}

SymbolSource* Binary::Dwarf() {
  if (!dwarf_) dwarf_ = OpenDwarf(module_);
  return dwarf_->get();
}

std::vector<SourceFrame> Binary::InlineChain(uint64_t address) {
  std::vector<SourceFrame> chain;
  if (go_) chain = go_->FramesAt(address);
  if (chain.empty() && Dwarf() != nullptr) chain = Dwarf()->FramesAt(address);
  return chain;
}

std::vector<SourceFrame> Binary::FramesAt(uint64_t address) {
  std::vector<SourceFrame> chain = InlineChain(address);
  if (!chain.empty()) return chain;
  if (!symbols_) symbols_ = OpenSymbolTable(module_);
  return *symbols_ ? (*symbols_)->FramesAt(address) : chain;
}

void Binary::Fail(std::string_view reason) const {
  throw InputError(Format("{}: {}", label_, reason));
}

void Binary::ThrowIfDamaged() const {
  if (go_error_) Fail("it is damaged: " + Describe(*go_error_));
}

void Binary::RequireInlineChains() const {
  if (go_ || *dwarf_) return;
  if (!go_problem_.empty())
    Fail(go_problem_ + ", and it has no debug information (DWARF)");
  Fail(
      "it has no debug information (DWARF) and no Go table. Build it with -g, "
      "and do not "
      "strip it. A new build has a new build id, so record any profile again "
      "from it");
}

Elf_Scn* Binary::Section(std::string_view name) const {
  size_t names = 0;
  elf_getshdrstrndx(elf_, &names);
  Elf_Scn* section = nullptr;
  for (GElf_Shdr header; gelf_getshdr(section = elf_nextscn(elf_, section),
                         &header) != nullptr;) {
    const char* text = elf_strptr(elf_, names, header.sh_name);
    if (text != nullptr && text == name) return section;
  }
  return nullptr;
}

std::string Binary::BuildId() const {
  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &id);
  if (size <= 0) return "";
  return ToHex({static_cast<const uint8_t*>(id), static_cast<size_t>(size)});
}

std::string Binary::GoBuildId() const {
  Elf_Data* data = elf_getdata(Section(".note.go.buildid"), nullptr);
  GElf_Nhdr note;
  size_t name = 0;
  size_t id = 0;
  if (gelf_getnote(data, 0, &note, &name, &id) == 0) return "";
  return {static_cast<const char*>(data->d_buf) + id, note.n_descsz};
}

std::optional<uint64_t> Binary::LinkedAddress(
    uint64_t address, const pprof::MappedFile& mapping) const {
  // A mapping with no bounds says nothing of where the file was loaded.
  const bool bounded = mapping.limit != 0;
  for (const GElf_Phdr& segment : code_) {
    if ((!movable_ || !bounded) && address - segment.p_vaddr < segment.p_memsz)
      return address;
  }
  for (const GElf_Phdr& segment : code_) {
    // A file of debug information alone has lost its segments' offsets.
    const uint64_t linked =
        address - mapping.start +
        (segment.p_filesz != 0
             ? mapping.offset - segment.p_offset + segment.p_vaddr
             : segment.p_vaddr / kPage * kPage);
    if (bounded && linked - segment.p_vaddr < segment.p_memsz) return linked;
  }
  return std::nullopt;
}

std::vector<pprof::MappedFile> Binary::MappingsAsLinked() const {
  std::vector<pprof::MappedFile> mappings;
  mappings.reserve(code_.size());
  for (const GElf_Phdr& segment : code_) {
    const uint64_t before = segment.p_vaddr % kPage;
    mappings.push_back(
        {segment.p_vaddr - before,
         (segment.p_vaddr + segment.p_memsz + kPage - 1) / kPage * kPage,
         segment.p_offset - before,
         RegularFileSize(path_) ? RealPath(path_) : "", BuildId()});
  }
  return mappings;
}

bool Binary::HasCodeOfSize(uint64_t size) const {
  for (const GElf_Phdr& segment : code_) {
    for (const uint64_t page : {4096, 16384, 65536}) {
      const uint64_t end = segment.p_vaddr + segment.p_memsz + page - 1;
      if ((end / page - segment.p_vaddr / page) * page == size) return true;
    }
  }
  return false;
}

}  // namespace plumbline::harness
