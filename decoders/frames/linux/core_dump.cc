#include <elf.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <vector>

#include "locate.h"
#include "mapped_file.h"
#include "plumbline/frames_core.h"
#include "plumbline/frames_linux.h"

namespace plumbline::frames {

struct CoreDump::State {
  MappedFile file;
  CoreImage image;
  std::map<std::string, MappedFile> binaries;  // By the path that was mapped.
  Runtime runtime;

  void Supply(const Mapping& mapping, std::span<const std::string> hints) {
    std::vector<std::string> paths;
    for (const std::string& hint : hints) {
      paths.push_back(hint);
      paths.push_back(
          std::string(hint).append("/").append(BaseName(mapping.path)));
    }
    paths.push_back(mapping.path);
    MappedFile found = FindSameBuild(image, mapping, paths);
    if (found.path.empty()) return;
    image.Supply(mapping.path, found.bytes);
    binaries[mapping.path] = std::move(found);
  }
};

std::unique_ptr<CoreDump> CoreDump::Open(const std::string& path,
                                         std::span<const std::string> binaries,
                                         ReaderError& error) {
  const auto refuse = [&](const std::string& reason) {
    error = {ReaderError::Kind::kBadCore, path + ": " + reason};
    return nullptr;
  };
  MappedFile file = MapFile(path);
  if (file.path.empty()) {
    return refuse(errno == EINVAL ? "not a regular file"
                                  : std::strerror(errno));
  }
  std::string why_not;
  std::optional<CoreImage> image = CoreImage::Parse(file.bytes, why_not);
  if (!image) return refuse(why_not);
  // The layouts are checked for these two.
  if (image->machine() != EM_X86_64 && image->machine() != EM_AARCH64) {
    return refuse(
        "only cores of x86-64 and arm64 are supported, and this is of ELF "
        "machine " +
        std::to_string(image->machine()));
  }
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
    if (mapping.file_offset == 0 && !state->binaries.contains(mapping.path))
      state->Supply(mapping, binaries);
  }
  const std::optional<Runtime> runtime = LocateRuntime(
      state->image, state->image.mappings(), executable,
      [&](const Mapping& m) { return state->binaries[m.path].bytes; },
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

const CoreImage& CoreDump::image() const { return state_->image; }

std::string CoreDump::FileOf(const Mapping& mapping) const {
  const auto found = state_->binaries.find(mapping.path);
  return found == state_->binaries.end() ? "" : found->second.path;
}

std::optional<std::string> CoreDump::Shortfall() const {
  return state_->image.Shortfall();
}

bool CoreDump::Read(uint64_t address, std::span<uint8_t> out) {
  return state_->image.Read(address, out);
}

}  // namespace plumbline::frames
