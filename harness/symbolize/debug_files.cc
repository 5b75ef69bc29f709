#include "harness/symbolize/debug_files.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

constexpr const char* kAdvice =
    "; if you have it, give its folder with --debug-dir";

// The stub that stands in a binary for a unit that is in a .dwo file.
struct Skeleton {
  Dwarf_Die die;
  const char* file;
  std::string build_folder;
};

// It looks for no .dwo file, as libdw tries that only once.
std::vector<Skeleton> SkeletonsOf(Dwarf* dwarf) {
  std::vector<Skeleton> all;
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) ==
       0;) {
    const auto text = [&](unsigned name) {
      Dwarf_Attribute attribute;
      return dwarf_formstring(dwarf_attr(&root, name, &attribute));
    };
    const char* file = text(DW_AT_dwo_name);
    if (file == nullptr) file = text(DW_AT_GNU_dwo_name);
    const char* folder = text(DW_AT_comp_dir);
    if (file != nullptr)
      all.push_back({root, file, folder != nullptr ? folder : ""});
  }
  return all;
}

bool IsMissing(const Skeleton& skeleton) {
  Dwarf_Die split = {};
  dwarf_cu_info(skeleton.die.cu, nullptr, nullptr, nullptr, &split, nullptr,
                nullptr, nullptr);
  return split.addr == nullptr;
}

bool HasZstdSections(Elf* elf) {
  constexpr GElf_Word kZstd = 2;  // ELFCOMPRESS_ZSTD, which older headers lack.
  GElf_Chdr header;
  return gelf_getchdr(SectionNamed(elf, ".debug_info"), &header) != nullptr &&
         header.ch_type == kZstd;
}

}  // namespace

Elf_Scn* SectionNamed(Elf* elf, std::string_view name) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  Elf_Scn* section = nullptr;
  for (GElf_Shdr header;
       gelf_getshdr(section = elf_nextscn(elf, section), &header) != nullptr;) {
    const char* text = elf_strptr(elf, names, header.sh_name);
    if (text != nullptr && text == name) return section;
  }
  return nullptr;
}

DebugFiles::DebugFiles(Dwfl_Module* module, const std::string& binary,
                       std::vector<std::string> folders)
    : folders_(std::move(folders)) {
  dwarf_ = dwfl_module_getdwarf(module, &bias_);
  const char* separate = nullptr;
  dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                   &separate);
  holder_ = RealPath(separate != nullptr ? separate : binary);
  folders_.insert(folders_.begin(),
                  {DirectoryName(holder_), DirectoryName(RealPath(binary))});
  if (dwarf_ == nullptr) {
    ExplainAbsence(module);
    return;
  }
  FindSplitUnits(binary);
  FindCommonFile();
}

// Where it was built, or else in one of the folders.
std::optional<std::string> DebugFiles::Find(
    const std::string& name, const std::string& build_folder) const {
  using Path = std::filesystem::path;
  const Path built = Path(build_folder) / name;
  for (const Path& relative :
       {built, built.relative_path(), Path(name), built.filename()}) {
    for (const std::string& folder : folders_) {
      if (RegularFileSize(folder / relative))
        return RealPath(folder / relative);
    }
  }
  return std::nullopt;
}

Elf* DebugFiles::Open(const std::string& path) {
  if (!RegularFileSize(path)) return nullptr;
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  Elf* elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, nullptr);
  opened_.emplace_back(elf, [fd](Elf* opened) {
    elf_end(opened);
    close(fd);
  });
  return elf;
}

Dwarf* DebugFiles::Read(Elf* elf) {
  if (elf == nullptr) return nullptr;
  Dwarf* dwarf = dwarf_begin_elf(elf, DWARF_C_READ, nullptr);
  opened_.back() = std::shared_ptr<void>(
      dwarf, [file = opened_.back()](Dwarf* read) { dwarf_end(read); });
  return dwarf;
}

void DebugFiles::ExplainAbsence(Dwfl_Module* module) {
  const std::string reason = dwfl_errmsg(-1);
  GElf_Addr bias = 0;
  GElf_Word checksum = 0;
  Elf* binary = dwfl_module_getelf(module, &bias);
  Elf* holder = Open(holder_);
  if (holder == nullptr) holder = binary;
  if (HasZstdSections(holder)) {
    problem_ = Format(
        "its debug information is compressed with zstd, which this elfutils "
        "({}) cannot read. "
        "That takes 0.189 or later, built with zstd; or run `objcopy "
        "--decompress-debug-sections` on {}",
        dwfl_version(nullptr), Printable(holder_));
  } else if (SectionNamed(holder, ".debug_info") != nullptr) {
    problem_ = Format("elfutils cannot read the debug information in {}: {}",
                      Printable(holder_), reason);
  } else if (const char* link = dwelf_elf_gnu_debuglink(binary, &checksum)) {
    problem_ = Format(
        "its debug information is in {}, which is missing or of another "
        "build{}",
        Excerpt(link, 200), kAdvice);
  }
}

// dwz moves what several files share into one. libdwfl finds that by build id,
// but does not follow a link that is relative.
void DebugFiles::FindCommonFile() {
  const char* name = nullptr;
  const void* id = nullptr;
  const ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf_, &name, &id);
  if (size <= 0) return;
  const auto is_it = [&](Dwarf* common) {
    const void* its_id = nullptr;
    return common != nullptr &&
           dwelf_elf_gnu_build_id(dwarf_getelf(common), &its_id) == size &&
           std::memcmp(id, its_id, size) == 0;
  };
  if (is_it(dwarf_getalt(dwarf_))) return;
  const std::string path = Find(name, "").value_or("");
  if (Dwarf* common = Read(Open(path)); is_it(common))
    return dwarf_setalt(dwarf_, common);
  problem_ = Format(
      "part of its debug information is in dwz's {}, which is missing or of "
      "another build{}",
      Excerpt(name, 200), kAdvice);
  dwarf_ = nullptr;
}

// libdw seeks a .dwo or .dwp file only where it was built, or beside the file
// that libdw itself opened. So it gets a copy, in a folder of links to them.
void DebugFiles::FindSplitUnits(const std::string& binary) {
  std::vector<Skeleton> skeletons = SkeletonsOf(dwarf_);
  if (std::ranges::none_of(skeletons, IsMissing)) return;

  const ScratchFolder scratch;
  const auto link = [&](const std::optional<std::string>& path,
                        const std::string& name) {
    std::error_code ignored;
    if (path)
      std::filesystem::create_symlink(*path, scratch.path() + "/" + name,
                                      ignored);
  };
  const std::optional<std::string> package =
      Find(BaseName(binary) + ".dwp", "");
  link(package, "copy.dwp");
  size_t size = 0;
  const char* bytes = elf_rawfile(dwarf_getelf(dwarf_), &size);
  Elf* original = Open(holder_);
  if (original != nullptr) bytes = elf_rawfile(original, &size);
  if (Dwarf* copy = Read(Open(scratch.Write("copy", {bytes, size})))) {
    std::vector<Skeleton> again = SkeletonsOf(copy);
    for (size_t i = 0; i < std::min(again.size(), skeletons.size()); ++i) {
      // The copy's memory is private. With no slash, the name is in the folder.
      char* name = const_cast<char*>(again[i].file);
      std::replace(name, name + std::strlen(name), '/', '_');
      link(Find(skeletons[i].file, skeletons[i].build_folder), name);
      skeletons[i].die = again[i].die;
    }
    dwarf_ = copy;
  }
  std::erase_if(skeletons,
                [](const Skeleton& each) { return !IsMissing(each); });
  if (skeletons.empty()) return;
  problem_ =
      package && std::string_view(dwfl_version(nullptr)) < "0.191"
          ? Format(
                "its debug information is in {}, which this elfutils ({}) "
                "cannot read. "
                "That takes 0.191 or later; or give the folder of the .dwo "
                "files with --debug-dir",
                Printable(*package), dwfl_version(nullptr))
          : Format(
                "its debug information is split, and {} of its .dwo files, "
                "such as {}, {} missing or of another build{}",
                WithCommas(skeletons.size()), Excerpt(skeletons[0].file, 200),
                skeletons.size() == 1 ? "is" : "are", kAdvice);
}

}  // namespace plumbline::harness
