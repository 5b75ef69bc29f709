#include <elf.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "locate.h"
#include "mapped_file.h"
#include "plumbline/frames_core.h"
#include "plumbline/frames_linux.h"

namespace plumbline::frames {

struct CoreDump::State {
  std::unique_ptr<MappedFile> file;
  CoreImage image;
  std::vector<std::unique_ptr<MappedFile>> binaries;
  Runtime runtime;

  std::span<const uint8_t> OpenBinary(const Mapping& mapping,
                                      std::span<const std::string> hints);
};

namespace {

// Compares first pages, but for the ELF header's fields that locate the
// sections, which `strip` rewrites.
bool SameBuild(std::span<const uint8_t> page, std::span<const uint8_t> file) {
  const auto same = [&](size_t from, size_t to) {
    return std::equal(page.data() + from, page.data() + to, file.data() + from);
  };
  return same(0, offsetof(Elf64_Ehdr, e_shoff)) &&
         same(offsetof(Elf64_Ehdr, e_flags),
              offsetof(Elf64_Ehdr, e_shentsize)) &&
         same(sizeof(Elf64_Ehdr), page.size());
}

}  // namespace

// Cores keep the first page of each ELF file, which has its build id. Where one
// does not, the file's name has to do.
std::span<const uint8_t> CoreDump::State::OpenBinary(
    const Mapping& mapping, std::span<const std::string> hints) {
  std::array<uint8_t, 4096> page{};
  const bool has_page = image.Read(mapping.start, page);
  const std::string name(BaseName(mapping.path));
  std::vector<std::string> paths;
  for (const std::string& hint : hints) {
    paths.push_back(hint);
    paths.push_back(std::string(hint).append("/").append(name));
  }
  paths.push_back(mapping.path);
  for (const std::string& path : paths) {
    std::unique_ptr<MappedFile> binary = MappedFile::Open(path);
    if (binary == nullptr || binary->bytes().size() < page.size()) continue;
    const std::span<const uint8_t> bytes = binary->bytes();
    if (has_page ? SameBuild(page, bytes) : BaseName(path) == name) {
      image.Supply(mapping.path, bytes);
      binaries.push_back(std::move(binary));
      return bytes;
    }
  }
  return {};
}

std::unique_ptr<CoreDump> CoreDump::Open(const std::string& path,
                                         std::span<const std::string> binaries,
                                         ReaderError& error) {
  const auto refuse = [&](const std::string& reason) {
    error = {ReaderError::Kind::kBadCore, path + ": " + reason};
    return nullptr;
  };
  std::unique_ptr<MappedFile> file = MappedFile::Open(path);
  if (file == nullptr) {
    return refuse(errno == EINVAL ? "not a regular file"
                                  : std::strerror(errno));
  }
  std::string why_not;
  std::optional<CoreImage> image = CoreImage::Parse(file->bytes(), why_not);
  if (!image) return refuse(why_not);
  if (image->mappings().empty()) {
    return refuse("the core does not list its mapped files");
  }
  auto state = std::make_unique<State>(
      State{std::move(file), std::move(*image), {}, {}});

  std::string executable;
  const uint64_t entry = state->image.entry_point();
  for (const Mapping& mapping : state->image.mappings()) {
    if (mapping.start <= entry && entry < mapping.end)
      executable = mapping.path;
  }
  const std::optional<Runtime> runtime = LocateRuntime(
      state->image, state->image.mappings(), executable,
      [&](const Mapping& m) { return state->OpenBinary(m, binaries); },
      "the process in " + path, error);
  if (!runtime) {
    const std::optional<std::string> shortfall = state->image.Shortfall();
    return shortfall ? refuse(*shortfall) : nullptr;
  }
  state->runtime = *runtime;
  return std::unique_ptr<CoreDump>(new CoreDump(std::move(state)));
}

CoreDump::CoreDump(std::unique_ptr<State> state) : state_(std::move(state)) {}
CoreDump::~CoreDump() = default;

const Runtime& CoreDump::runtime() const { return state_->runtime; }

std::optional<std::string> CoreDump::Shortfall() const {
  return state_->image.Shortfall();
}

bool CoreDump::Read(uint64_t address, std::span<uint8_t> out) {
  return state_->image.Read(address, out);
}

}  // namespace plumbline::frames
