#include "targets/frames/real_memory.h"

#include <zlib.h>

#include <algorithm>

#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/frames/image.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {

Verdict CheckInput(const RealMemory& input, const Bugs& bugs, Laws /*laws*/) {
  Pages memory;
  for (const auto& [address, page] : input.pages) memory.Put(address, *page);
  Sampler sampler(bugs, input.runtime, memory);
  const Sample& sample = sampler.Take(memory);
  if (Verdict finding = CheckWellFormed(sample, {})) return finding;
  return input.steps > 0 ? CheckStep(ToStacks(sample), input.truths)
                         : CheckEqual(ToStacks(sample), input.truths[0]);
}

Json TruthToJson(const RealMemory& memory) {
  return {{"stacks", Map(memory.truths, StacksToJson)},
          {"steps", memory.steps},
          {"extreme", memory.extreme},
          {"subinterpreters", memory.subinterpreters},
          {"notes", memory.notes}};
}

RealMemory TruthFromJson(const JsonView& json) {
  RealMemory memory = {.steps = json["steps"].Integer<size_t>(),
                       .extreme = json["extreme"].Bool(),
                       .subinterpreters = json["subinterpreters"].Bool(),
                       .notes = json["notes"].Strings()};
  for (const JsonView& each : json["stacks"].Items()) {
    if (each["threads"].Items().empty()) each.Fail("expected a thread");
    memory.truths.push_back(StacksFromJson(each));
  }
  if (memory.truths.empty()) json["stacks"].Fail("it is empty");
  return memory;
}

// A page's versions stand together, so gzip keeps little but their changes.
Bytes PackRecordings(const std::vector<RealMemory>& all) {
  decoder::Snapshot file = {all.at(0).runtime};
  Json moments = Json::array();
  for (const RealMemory& each : all) {
    Json& moment = moments.emplace_back(TruthToJson(each));
    moment["runtime"] = each.runtime.address;
    for (const auto& [address, page] : each.pages) {
      std::vector<Bytes>& versions = file.reads[{address, kPage}];
      const size_t version =
          std::ranges::find(versions, *page) - versions.begin();
      if (version == versions.size()) versions.push_back(*page);
      moment["pages"].push_back(address + version);
    }
  }
  file.annex = Dump({{"version", 1}, {"moments", moments}});
  return decoder::Serialize(file);
}

std::vector<RealMemory> ShippedRecordings(const std::string& root,
                                          const std::string& build) {
  const std::string path =
      Format("{}/corpus/frames/recordings/{}.gz", root, build);
  Bytes bytes;
  if (gzFile zipped = gzopen(path.c_str(), "rb")) {
    std::array<uint8_t, 1 << 16> part = {};
    for (int size = 0; (size = gzread(zipped, part.data(), part.size())) > 0;)
      bytes.insert(bytes.end(), part.begin(), part.begin() + size);
    gzclose(zipped);
  }
  std::string why_not = "it cannot be read";
  auto file =
      bytes.empty() ? std::nullopt : decoder::ParseSnapshot(bytes, why_not);
  if (!file) throw InputError(Format("{}: {}", Printable(path), why_not));
  std::map<uint64_t, std::shared_ptr<const Bytes>> pages;
  for (auto& [range, versions] : file->reads) {
    for (size_t i = 0; i < versions.size(); ++i)
      pages[range.address + i] =
          std::make_shared<const Bytes>(std::move(versions[i]));
  }
  const JsonView annex = ParseJson(file->annex, path);
  annex.RequireVersion(1);
  std::vector<RealMemory> all;
  for (const JsonView& moment : annex["moments"].Items()) {
    RealMemory& each = all.emplace_back(TruthFromJson(moment));
    each.runtime = file->runtime;
    each.runtime.address = moment["runtime"].Integer<uint64_t>();
    for (const JsonView& page : moment["pages"].Items()) {
      const auto key = page.Integer<uint64_t>();
      each.pages[key - key % kPage] = pages.at(key);
    }
  }
  return all;
}

}  // namespace plumbline::targets::frames
