#include "harness/check/inlining/go_recording.h"

#include "harness/formats/profile_files.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::harness {
namespace {

std::map<Groups, uint64_t> Compress(
    const GoRecording& recording,
    const std::vector<oracle::inlining::Stack>& stacks) {
  const auto built =
      targets::inlining::CompressWithOurs(recording.symbols, stacks);
  if (!built.refusals.empty()) {
    throw InputError(Format("our builder refused a stack of {}: {}",
                            recording.name, built.refusals.front().kind));
  }
  return built.counts;
}

GoRecording::Run LoadRun(const JsonView& json, const std::string& folder,
                         size_t stack_count) {
  GoRecording::Run run = {json["name"].String()};
  if (const auto panic = json.Find("panic")) {
    run.panic = panic->String();
    return run;
  }
  pprof::Profile profile = LoadProfile(folder + "/" + json["profile"].String());
  const std::vector<JsonView> order = json["order"].Items();
  if (order.size() != stack_count || profile.samples.size() != stack_count) {
    json.Fail("expected one sample for each stack");
  }
  for (pprof::Function& function : profile.functions) function.start_line = 0;
  run.stacks.resize(stack_count);
  for (size_t i = 0; i < stack_count; ++i) {
    run.stacks[order[i].Integer<size_t>(stack_count - 1)] =
        targets::inlining::ByContent(profile, profile.samples[i]);
  }
  return run;
}

}  // namespace

GoRecording GoRecording::Load(const std::string& path) {
  const JsonView file = LoadJson(path);
  file.RequireVersion(1);
  const oracle::inlining::Input input = targets::inlining::ReadInput(file);
  GoRecording recording = {file["name"].String(), input.symbols};
  for (const JsonView& each : file["symbols"].Items()) {
    const auto pc = each["pc"].Integer<uint64_t>();
    recording.entries[pc] = each["entry"].Integer<uint64_t>();
    recording.symbols[pc].line.start_line = 0;
  }
  for (const oracle::inlining::Stack& stack : input.stacks) {
    recording.stacks.push_back(
        {stack, Compress(recording, {stack}).begin()->first});
  }
  recording.ours = Compress(recording, input.stacks);
  for (const JsonView& each : file["runs"].Items()) {
    recording.runs.push_back(
        LoadRun(each, DirectoryName(path), recording.stacks.size()));
  }
  return recording;
}

}  // namespace plumbline::harness
