#include "harness/symbolize/mapped_binary.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

// Records may share one long string, which each MappedFile copies.
constexpr size_t kMostNameBytes = size_t{1} << 28;

// The same for a library of any version, a debug file, and a deleted file.
std::string Stem(const std::string& path) {
  std::string name = BaseName(path);
  for (const std::string_view suffix : {" (deleted)", ".debug"}) {
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  }
  const size_t version = name.find(".so.");
  return version == std::string::npos ? name : name.substr(0, version + 3);
}

// A copy with symbols may have a suffix, as in "server-unstripped". A program
// with fixed addresses has its own bounds, unless it fills only one page.
bool IsLike(const Binary& binary, const std::string& name,
            const pprof::MappedFile& mapping) {
  const std::string stem = Stem(mapping.file);
  if (name.starts_with(stem) && Contains(".-_", name.substr(stem.size(), 1)))
    return true;
  const std::vector<pprof::MappedFile> linked = MappingsAsLinked(binary);
  return !binary.code().movable() && mapping.limit - mapping.start > 4096 &&
         std::ranges::any_of(linked, [&](const auto& each) {
           return each.start == mapping.start && each.limit == mapping.limit;
         });
}

}  // namespace

MappingChoice ChooseMappings(const Binary& binary,
                             const std::vector<pprof::MappedFile>& mappings) {
  MappingChoice choice;
  const auto choose = [&](auto is_ours) {
    choice.ours = Map(mappings, is_ours);
    return IsAmong(true, choice.ours);
  };
  const std::string id = binary.BuildId();
  const std::string go_id = binary.GoBuildId();
  choice.by_build_id = choose([&](const pprof::MappedFile& mapping) {
    const Bytes bytes = FromHex(mapping.build_id).value_or(Bytes{});
    // perf pads a short id with zeros, and some agents give Go's id in hex.
    const std::string hex = ToHex(bytes);
    return (!id.empty() && hex.starts_with(id) &&
            hex.find_first_not_of('0', id.size()) == std::string::npos) ||
           (!go_id.empty() &&
            (mapping.build_id == go_id || AsText(bytes) == go_id));
  });
  if (choice.by_build_id || mappings.empty()) return choice;

  // A process has a library under its real name, not that of a link to it.
  const std::string name = BaseName(RealPath(binary.path()));
  if (!choose([&](const auto& each) {
        const std::string mapped = BaseName(each.file);
        return mapped == BaseName(binary.path()) || mapped == name;
      }) &&
      !choose(
          [&](const auto& each) { return Stem(each.file) == Stem(name); })) {
    // Writers list libraries first too. Only a first mapping can do without a
    // name.
    const auto main = std::ranges::find_if(mappings, [&](const auto& each) {
      return each.file.empty() ? &each == mappings.data()
                               : !pprof::IsLibrary(Stem(each.file)) &&
                                     !pprof::IsLibrary(name);
    });
    if (main == mappings.end()) {
      binary.Fail(
          "it does not match the profile: no mapping has its build id or its "
          "name, " +
          Printable(name));
    }
    if (!IsLike(binary, name, *main)) choice.other_name = main->file;
    choose([&](const auto& each) {
      return &each == &*main || (!each.file.empty() && each.file == main->file);
    });
  }
  for (size_t i = 0; i < mappings.size(); ++i) {
    const std::string& given = mappings[i].build_id;
    if (!choice.ours[i] || given.empty()) continue;
    choice.foreign_id = given;
    const bool like_gos = !go_id.empty() && Contains(given, "/");
    if (!like_gos && !FromHex(given)) continue;
    binary.Fail(Format(
        "it does not match the profile: its build id is {}, and that of the "
        "profile's {} is {}",
        like_gos     ? Excerpt(go_id, 200)
        : id.empty() ? "missing"
                     : id,
        mappings[i].file.empty() ? "mapping" : Excerpt(mappings[i].file, 200),
        Excerpt(given, 200)));
  }
  return choice;
}

std::vector<pprof::MappedFile> MappingsOf(const pprof::Profile& profile) {
  std::vector<pprof::MappedFile> mappings;
  mappings.reserve(profile.mappings.size());
  size_t bytes = 0;
  for (const pprof::Mapping& each : profile.mappings) {
    bytes += profile.strings[each.file].size() +
             profile.strings[each.build_id].size();
    if (bytes > kMostNameBytes)
      throw InputError(Format(
          "the names of the profile's mappings pass the limit of {} bytes",
          kMostNameBytes));
    mappings.push_back({each.start, each.limit, each.offset,
                        profile.strings[each.file],
                        profile.strings[each.build_id]});
  }
  return mappings;
}

std::vector<std::optional<uint64_t>> LinkedAddresses(
    const pprof::Profile& profile, const Binary& binary,
    const MappingChoice& choice) {
  const std::vector<pprof::MappedFile> mappings = MappingsOf(profile);
  std::vector<std::optional<uint64_t>> addresses(profile.locations.size());
  for (size_t i = 0; i < addresses.size(); ++i) {
    const pprof::Location& at = profile.locations[i];
    if (at.address == 0) continue;
    if (mappings.empty()) addresses[i] = binary.LinkedAddress(at.address, {});
    if (!at.mapping || !choice.ours[*at.mapping]) continue;
    const pprof::MappedFile& mapping = mappings[*at.mapping];
    addresses[i] = binary.LinkedAddress(at.address, mapping);
    // A mapping with no name or bounds may hold other files' code too.
    if (!addresses[i] && !mapping.file.empty() && mapping.limit != 0)
      addresses[i] = 0;
  }
  return addresses;
}

std::vector<pprof::MappedFile> MappingsAsLinked(const Binary& binary) {
  return binary.code().MappingsAsLinked(
      RegularFileSize(binary.path()) ? RealPath(binary.path()) : "",
      binary.BuildId().empty() ? binary.GoBuildId() : binary.BuildId());
}

std::optional<inlining::Symbol> MappedBinary::Symbolize(inlining::Site site) {
  const std::optional<uint64_t> address =
      binary_.LinkedAddress(site.pc - 1, mapping_);
  if (!address || disowned_.contains(site.pc)) return std::nullopt;
  if (std::exchange(address_, address) != address)
    chain_ = binary_.FramesAt(*address);
  if (site.depth >= chain_.size()) return std::nullopt;
  const SourceFrame& frame = chain_[site.depth];
  inlining::Symbol symbol = {
      .function = frame.symbol(),
      .file = frame.file,
      .line = frame.line,
      .start_line = frame.start_line,
      .wrapper = frame.is_wrapper,
      .exit = frame.is_go && frame.name == "runtime.goexit"};
  if (site.depth + 1 < chain_.size()) {
    const std::optional<uint64_t> mark = chain_[site.depth + 1].mark;
    symbol.parent = mark ? inlining::Site{site.pc - *address + *mark}
                         : inlining::Site{site.pc, site.depth + 1};
  }
  return symbol;
}

}  // namespace plumbline::harness
