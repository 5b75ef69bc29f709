#include "locate.h"

#include <elf.h>
#include <gtest/gtest.h>

#include <cstring>
#include <map>

#include "plumbline/frames_snapshot.h"

namespace plumbline::frames {
namespace {

// Addresses are from the file's first byte, which was linked for kLinked.
constexpr uint64_t kLinked = 0x400000;
constexpr uint64_t kData = 0x3000;
constexpr uint64_t kDataOffset = 0x2000;
constexpr uint64_t kVersion = kData + 8;
constexpr uint64_t kRuntime = kData + 16;
constexpr uint64_t kBss = kData + 0x100;
constexpr uint64_t kBssSize = 0x2800;

constexpr char kNames[] =
    "\0_PyRuntime\0Py_Version\0Py_GetVersion\0.PyRuntime\0.data";

Elf64_Word NameOf(std::string_view name) {
  return static_cast<Elf64_Word>(
      std::string_view(kNames, sizeof kNames).find(name));
}

Elf64_Sym Defined(std::string_view name, uint64_t address) {
  return {NameOf(name), 0, 0, 3, kLinked + address};
}

/// An interpreter's file, as the ELF specification lays one out.
struct File {
  Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_DYN,
      .e_version = EV_CURRENT,
      .e_phoff = offsetof(File, segments),
      .e_shoff = offsetof(File, sections),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_phentsize = sizeof(Elf64_Phdr),
      .e_phnum = 4,
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = 4,
      .e_shstrndx = 1};
  Elf64_Phdr segments[4] = {
      {PT_NOTE},
      {PT_LOAD, PF_R, 0x40, kLinked + 0x40, 0, 0x100, 0x100},
      {PT_LOAD, PF_R | PF_W, kDataOffset, kLinked + kData, 0, kBss - kData,
       kBss - kData + kBssSize},
      // As patchelf adds.
      {PT_LOAD, PF_R | PF_W, 0x3000, kLinked + 0x9000, 0, 0x10, 0x10}};
  Elf64_Shdr sections[4] = {
      {},
      {0, SHT_STRTAB, 0, 0, offsetof(File, names), sizeof kNames},
      {0, SHT_DYNSYM, 0, 0, offsetof(File, symbols), 4 * sizeof(Elf64_Sym), 1},
      {NameOf(".data"), SHT_PROGBITS, 0, kLinked + kRuntime}};
  Elf64_Sym symbols[4] = {{},
                          Defined("Py_GetVersion", 0x80),
                          Defined("_PyRuntime", kRuntime),
                          Defined("Py_Version", kVersion)};
  std::array<char, sizeof kNames> names = std::to_array(kNames);
};

class Locate : public testing::Test {
 protected:
  struct Module {
    File file;
    std::vector<uint8_t>* memory = nullptr;  ///< From kData on.
  };

  /// Maps an interpreter whose `Py_Version` is 3.12.4.
  Module& Load(const std::string& path, uint64_t base) {
    mappings_.push_back({base, base + 0x1000, 0, path});
    mappings_.push_back(
        {base + kData, base + kData + 0x1000, kDataOffset, path});
    constexpr uint32_t kSize = kBss - kData + kBssSize;
    Module& module = modules_[path];
    module.memory = &memory_.reads[{base + kData, kSize}].emplace_back(kSize);
    Write(module, kVersion, "\xf0\x04\x0c\x03");
    return module;
  }

  static void Write(Module& module, uint64_t address, std::string_view text) {
    std::memcpy(&module.memory->at(address - kData), text.data(), text.size());
  }

  std::optional<Runtime> Find() {
    Replay memory(memory_);
    const auto open = [&](const Mapping& mapping) -> std::span<const uint8_t> {
      const auto module = modules_.find(mapping.path);
      if (module == modules_.end()) return {};
      return {reinterpret_cast<uint8_t*>(&module->second.file), sizeof(File)};
    };
    return LocateRuntime(memory, mappings_, "/app", open, "it", error_);
  }

  /// What is found in an interpreter with no `Py_Version`, and this in its bss.
  int FromBanner(std::string_view banner, uint64_t offset = 0) {
    mappings_.clear();
    memory_ = {};
    Module& module = Load("/app", kLinked);
    module.file.symbols[3] = {};
    Write(module, kBss + offset, banner);
    return Find().value_or(Runtime{}).python;
  }

  std::map<std::string, Module> modules_;
  std::vector<Mapping> mappings_;
  Snapshot memory_;
  ReaderError error_;
};

TEST_F(Locate, ReadsEitherTableOfSymbolsOrElseTheSection) {
  constexpr uint64_t kBase = 0x7f0000000000;
  File& file = Load("/app", kBase).file;
  const Runtime wanted = {312, false, kBase + kRuntime};
  EXPECT_EQ(Find(), wanted);
  file.sections[2].sh_type = SHT_SYMTAB;
  EXPECT_EQ(Find(), wanted);
  file.symbols[1] = file.symbols[2] = {};
  EXPECT_FALSE(Find());
  file.sections[3].sh_name = NameOf(".PyRuntime");
  EXPECT_EQ(Find(), wanted);
}

TEST_F(Locate, AModuleThatOnlyUsesPythonIsNoInterpreter) {
  for (Elf64_Sym& symbol : Load("/app", kLinked).file.symbols) {
    symbol.st_shndx = SHN_UNDEF;
  }
  EXPECT_FALSE(Find());
  EXPECT_EQ(error_.kind, ReaderError::Kind::kNotPython);
}

TEST_F(Locate, AFileThatIsMappedAsDataIsNoInterpreter) {
  Load("/app", kLinked);
  mappings_.back().file_offset = kData;
  EXPECT_FALSE(Find());
}

TEST_F(Locate, PrefersTheProgramThenLibpython) {
  uint64_t base = 0;
  for (const char* path : {"/other.so", "/libpython3.so (deleted)", "/app"}) {
    Load(path, base += 0x100000);
    EXPECT_EQ(Find().value().address, base + kRuntime) << path;
  }
}

TEST_F(Locate, MissesOnlyAFileThatCouldMatter) {
  mappings_ = {{0x1000, 0x2000, 0, "/libpython/other.so"}};
  EXPECT_FALSE(Find());
  EXPECT_EQ(error_.kind, ReaderError::Kind::kNotPython);
  mappings_[0].path = "/lib/libpython3.so";
  EXPECT_FALSE(Find());
  EXPECT_EQ(error_.kind, ReaderError::Kind::kMissingBinary);
}

TEST_F(Locate, FindsTheBannerAnywhereInTheBss) {
  const std::string_view banner = "3.10.4 (main, Apr  2 2022) [GCC 11.2.0]";
  for (const uint64_t offset : std::initializer_list<uint64_t>{
           0, 1, 4094, 4095, 4096, 4097, 8191, kBssSize - banner.size()}) {
    EXPECT_EQ(FromBanner(banner, offset), 310) << offset;
  }
  EXPECT_EQ(FromBanner("2.7.18 (default, Aug  1 2022) \n[GCC 12.1.0]"), 207);
}

TEST_F(Locate, NamesAnOldVersionFromMemoryAlone) {
  Module& module = Load("/app", kLinked);
  Write(module, kBss, "3.8.18 (default, Aug  1 2022) [GCC 12.1.0]");
  const auto* loaded = reinterpret_cast<const uint8_t*>(&module.file);
  memory_.reads[{kLinked, sizeof(File)}].emplace_back(loaded,
                                                      loaded + sizeof(File));
  modules_.clear();
  EXPECT_EQ(Find().value().python, 308);
}

TEST_F(Locate, RefusesA32BitProgramAsSuch) {
  Load("/app", kLinked).file.header.e_ident[EI_CLASS] = ELFCLASS32;
  EXPECT_FALSE(Find());
  EXPECT_NE(error_.message.find("32-bit"), std::string::npos);
}

TEST_F(Locate, TakesNoOtherTextForTheBanner) {
  for (const char* text : {"", "1.10.4 (a) [b]", "3.10 (a) [b]", "3.10.4 [b]",
                           "3.10.4 (a)", "3.100.4 (a) [b]"}) {
    EXPECT_EQ(FromBanner(text), 0) << text;
  }
}

}  // namespace
}  // namespace plumbline::frames
