#include "harness/subjects/inlining/go_recording.h"

#include <span>

#include "harness/subjects/pprof/profile_files.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"

namespace plumbline::harness {
namespace {

class RecordedSymbolizer : public inlining::Symbolizer {
 public:
  explicit RecordedSymbolizer(const GoRecording& recording)
      : recording_(recording) {}

  std::optional<inlining::Symbol> Symbolize(inlining::Site site) override {
    const auto found = recording_.symbols.find(site.pc);
    if (found == recording_.symbols.end()) return std::nullopt;
    const GoRecording::Symbol& known = found->second;
    inlining::Symbol symbol = {known.place.function, known.place.file,
                               known.place.line};
    if (known.parent != 0) symbol.parent = inlining::Site{known.parent};
    symbol.wrapper = known.wrapper;
    symbol.exit = known.place.function == kGoExitFunction;
    return symbol;
  }

 private:
  const GoRecording& recording_;
};

Groups GroupsOf(const pprof::Profile& profile, const pprof::Sample& sample) {
  Groups groups;
  for (const pprof::Index index : sample.locations) {
    groups.push_back({profile.locations[index].address});
    for (const pprof::Line& line : profile.locations[index].lines) {
      const pprof::Function& function = profile.functions[line.function];
      groups.back().lines.push_back({profile.strings[function.name],
                                     profile.strings[function.file],
                                     line.line});
    }
  }
  return groups;
}

std::map<Groups, uint64_t> Compress(
    const GoRecording& recording, std::span<const GoRecording::Stack> stacks) {
  RecordedSymbolizer symbolizer(recording);
  inlining::Builder builder(symbolizer);
  for (const GoRecording::Stack& stack : stacks) {
    if (const auto error = builder.Add(stack.pcs, stack.count)) {
      throw InputError(Format("our builder refused a stack of {}: {}",
                              recording.name, Name(error->kind)));
    }
  }
  const pprof::Profile profile = pprof::FromInlining(builder.Build());
  std::map<Groups, uint64_t> counts;
  for (const pprof::Sample& sample : profile.samples) {
    counts[GroupsOf(profile, sample)] += sample.values.front();
  }
  return counts;
}

GoRecording::Run LoadRun(const JsonView& json, const std::string& folder,
                         size_t stack_count) {
  GoRecording::Run run = {json["name"].String()};
  if (const auto panic = json.Find("panic")) {
    run.panic = panic->String();
    return run;
  }
  const pprof::Profile profile =
      LoadProfile(folder + "/" + json["profile"].String());
  const std::vector<JsonView> order = json["order"].Items();
  if (order.size() != stack_count || profile.samples.size() != stack_count) {
    json.Fail("expected one sample for each stack");
  }
  run.stacks.resize(stack_count);
  for (size_t i = 0; i < stack_count; ++i) {
    run.stacks[order[i].Integer<size_t>(stack_count - 1)] =
        GroupsOf(profile, profile.samples[i]);
  }
  return run;
}

}  // namespace

GoRecording GoRecording::Load(const std::string& path) {
  const JsonView file = LoadJson(path);
  file.RequireVersion(1);
  GoRecording recording = {file["name"].String()};
  for (const JsonView& each : file["symbols"].Items()) {
    const std::optional<JsonView> parent = each.Find("parent");
    recording.symbols[each["pc"].Integer<uint64_t>()] = {
        {each["function"].String(), each["file"].String(),
         each["line"].Integer<int64_t>()},
        each["entry"].Integer<uint64_t>(),
        parent ? parent->Integer<uint64_t>() : 0,
        each.Find("wrapper").has_value()};
  }
  for (const JsonView& each : file["samples"].Items()) {
    Stack& stack = recording.stacks.emplace_back();
    for (const JsonView& pc : each["stack"].Items()) {
      stack.pcs.push_back(pc.Integer<uint64_t>());
    }
    stack.count = each["count"].Integer<uint64_t>();
    for (const auto& [groups, count] : Compress(recording, {&stack, 1})) {
      stack.ours = groups;
    }
  }
  recording.ours = Compress(recording, recording.stacks);
  for (const JsonView& each : file["runs"].Items()) {
    recording.runs.push_back(
        LoadRun(each, DirectoryName(path), recording.stacks.size()));
  }
  return recording;
}

}  // namespace plumbline::harness
