// The JSON that `compress` reads.
#include <map>
#include <memory_resource>
#include <set>

#include "harness/formats/profile_files.h"
#include "harness/tools/compress/compress.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::harness {
namespace {

pprof::Tag ReadTag(const std::string& key, const JsonView& value) {
  if (value.IsString()) return {key, value.String()};
  if (value.json().is_number()) return {key, "", value.Integer<int64_t>()};
  if (!value.json().is_object())
    value.Fail("expected a string or a whole number");
  return {key, "", value["number"].Integer<int64_t>(), value["unit"].String()};
}

// These are pprof's names for them. Like any unknown key, they are passed over.
void WarnOfSingular(const JsonView& object,
                    std::initializer_list<const char*> keys) {
  static std::set<std::string> warned;
  for (const char* key : keys) {
    if (object.Find(key) && warned.insert(key).second)
      PrintNote(Format(
          R"(warning: the key "{0}" is not read; did you mean "{0}s"?)", key));
  }
}

// Digits from /proc/PID/maps would be taken for decimal.
uint64_t ReadAddress(const JsonView& view) {
  if (view.IsString() && !view.String().starts_with("0x") &&
      !view.String().starts_with("0X"))
    view.Fail("expected a number, or hex that starts with 0x");
  return view.Integer<uint64_t>();
}

// A million samples with vectors of their own would spend their time in the
// allocator, so they point into this.
class SampleReader {
 public:
  explicit SampleReader(uint64_t max_records) : most_(max_records) {}

  void Count(const JsonView& record, uint64_t count = 1) {
    if ((records_ += count) > most_)
      record.Fail(OverRecordLimit(most_, "samples, symbols and labels"));
  }

  RawSample Read(const JsonView& item) {
    Count(item);
    WarnOfSingular(item, {"value", "label"});
    RawSample sample = {Integers<uint64_t>(item["stack"])};
    const std::optional<JsonView> count = item.Find("count");
    if (const auto values = item.Find("values")) {
      if (count) item.Fail(R"(give "count" or "values", not both)");
      sample.values = Integers<int64_t>(*values);
    } else {
      sample.counted = true;
      const uint64_t number = count ? count->Integer<uint64_t>() : 1;
      if (number <= inlining::kMaxCount)
        sample.values = {
            arena_.new_object<int64_t>(static_cast<int64_t>(number)), 1};
    }
    tags_.clear();
    if (const auto labels = item.Find("labels")) {
      for (const auto& [key, value] : labels->Members()) {
        for (const JsonView& each :
             value.json().is_array() ? value.Items() : std::vector{value}) {
          // Each item of a list has a copy of the key.
          Count(item, 1 + key.size() / sizeof(pprof::Tag));
          tags_.push_back(ReadTag(key, each));
        }
      }
    }
    sample.labels = &*label_sets_.insert(tags_).first;
    return sample;
  }

 private:
  template <typename T>
  std::span<const T> Integers(const JsonView& list) {
    const std::vector<JsonView> items = list.Items();
    T* const all = arena_.allocate_object<T>(items.size());
    std::ranges::transform(
        items, all, [](const JsonView& each) { return each.Integer<T>(); });
    return {all, items.size()};
  }

  uint64_t most_;
  uint64_t records_ = 0;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::polymorphic_allocator<> arena_{&memory_};
  std::vector<pprof::Tag> tags_;
  std::set<std::vector<pprof::Tag>> label_sets_;
};

std::vector<pprof::MappedFile> ReadMappings(const JsonView& list) {
  std::vector<pprof::MappedFile> mappings;
  std::map<uint64_t, uint64_t> start_by_limit;
  for (const JsonView& item : list.Items()) {
    pprof::MappedFile mapping = {ReadAddress(item["start"]),
                                 ReadAddress(item["limit"])};
    if (const auto offset = item.Find("offset"))
      mapping.offset = ReadAddress(*offset);
    item.Read("file", mapping.file);
    item.Read("build_id", mapping.build_id);
    if (mapping.limit <= mapping.start)
      item.Fail("its limit is not above its start");
    const auto next = start_by_limit.upper_bound(mapping.start);
    if (next != start_by_limit.end() && next->second < mapping.limit) {
      item.Fail(Format("it overlaps the mapping at {:#x}", next->second));
    }
    start_by_limit[mapping.limit] = mapping.start;
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

pprof::Header ReadHeader(const JsonView& file) {
  const auto quantity = [](const JsonView& view) {
    return pprof::Quantity{view["type"].String(), view["unit"].String()};
  };
  WarnOfSingular(file, {"sample_type", "mapping"});
  pprof::Header header;
  if (const auto types = file.Find("sample_types")) {
    header.sample_types = Map(types->Items(), quantity);
    if (header.sample_types.empty()) types->Fail("there must be at least one");
  } else {
    header.period_type = header.sample_types[0];
    header.period = 1;
  }
  if (const auto type = file.Find("period_type"))
    header.period_type = quantity(*type);
  file.Read("period", header.period);
  file.Read("time_nanos", header.time_nanos);
  file.Read("duration_nanos", header.duration_nanos);
  if (const auto mappings = file.Find("mappings"))
    header.mappings = ReadMappings(*mappings);
  return header;
}

}  // namespace

StacksFile ParseStacks(std::string_view text, std::string_view source,
                       bool needs_symbols, uint64_t max_records) {
  const auto reader = std::make_shared<SampleReader>(max_records);
  StacksFile top;
  StacksFile nested;
  const auto drop = [](const JsonView&) {};
  JsonStreams streams = {{"expected.locations", drop},
                         {"expected.samples", drop}};
  for (StacksFile* file : {&top, &nested}) {
    const std::string prefix = file == &top ? "" : "input.";
    streams[prefix + "symbols"] = [=](const JsonView& item) {
      reader->Count(item);
      targets::inlining::AddSymbol(item, file->symbols);
    };
    streams[prefix + "samples"] = [=](const JsonView& item) {
      file->samples.push_back(reader->Read(item));
    };
  }
  const JsonView rest = ParseJson(text, source, streams, 2 * max_records);
  const bool is_nested = targets::inlining::IsUnderInput(rest);
  const JsonView view = is_nested ? rest["input"] : rest;
  // The arrays are empty by now, but must have been there, once each.
  const std::optional<JsonView> symbols = view.Find("symbols");
  if (needs_symbols && !symbols) {
    view.Fail(R"(the key "symbols" is missing, and no --binary is given)");
  }
  if (symbols) std::ignore = symbols->Items();
  std::ignore = view["samples"].Items();
  StacksFile& file = is_nested ? nested : top;
  file.header = ReadHeader(view);
  file.storage = reader;
  return std::move(file);
}

}  // namespace plumbline::harness
