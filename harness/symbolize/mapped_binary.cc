#include "harness/symbolize/mapped_binary.h"

#include <algorithm>
#include <utility>

#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {

MappingChoice ChooseMappings(const Binary& binary,
                             const std::vector<pprof::MappedFile>& mappings) {
  MappingChoice choice;
  const auto choose = [&](auto is_ours) {
    choice.ours.clear();
    for (const pprof::MappedFile& each : mappings)
      choice.ours.push_back(is_ours(each));
    return std::count(choice.ours.begin(), choice.ours.end(), true) > 0;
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
        return mapped == BaseName(binary.path()) || mapped == name ||
               mapped + ".debug" == name;
      })) {
    if (pprof::IsLibrary(name) && !mappings[0].file.empty() &&
        !pprof::IsLibrary(mappings[0].file)) {
      binary.Fail(
          "it does not match the profile: no mapping has its build id or its "
          "name, " +
          Printable(name));
    }
    choose([&](const auto& each) {
      return &each == mappings.data() ||
             (!each.file.empty() && each.file == mappings[0].file);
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
  for (const pprof::Mapping& each : profile.mappings) {
    mappings.push_back({each.start, each.limit, each.offset,
                        profile.strings[each.file],
                        profile.strings[each.build_id]});
  }
  return mappings;
}

std::vector<pprof::MappedFile> MappingsAsLinked(const Binary& binary) {
  return binary.code().MappingsAsLinked(
      RegularFileSize(binary.path()) ? RealPath(binary.path()) : "",
      binary.BuildId().empty() ? binary.GoBuildId() : binary.BuildId());
}

std::optional<inlining::Symbol> MappedBinary::Symbolize(inlining::Site site) {
  const std::optional<uint64_t> address =
      binary_.LinkedAddress(site.pc - 1, mapping_);
  if (!address) return std::nullopt;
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
