// Our builder against Go: stored recordings, and new ones. Each toolchain that
// can build the recorder makes some, and llvm-symbolizer and Go's builder
// judge.
#include "harness/check/inlining/go_recording.h"
#include "harness/check/step.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "harness/runtime/runtimes.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr const char* kWhat = "inlined frames";
constexpr double kToolSeconds = 600;

void CheckVectors(CheckContext& context) {
  CheckStoredCases(
      context, "inlining", "samples",
      {"inline locations: vectors", "Go's inline trees, recorded", 0, "stack"});
}

std::string RecorderSource() { return DataRoot() + "/oracles/inlining/go"; }

std::string AddressesOf(const Chains& chains) {
  std::string addresses;
  for (const auto& [pc, chain] : chains) addresses += Format("{:#x}\n", pc - 1);
  return addresses;
}

// For each address, llvm-symbolizer prints two lines a frame, "function" and
// "file:line:column", and then an empty one.
Chains Symbolize(const std::string& binary,
                 const std::vector<GoRecording>& recordings) {
  Chains chains;
  for (const GoRecording& recording : recordings) {
    for (const GoRecording::Stack& stack : recording.stacks) {
      for (const uint64_t pc : stack.pcs) chains[pc];
    }
  }
  const std::string output =
      MustRun({{"llvm-symbolizer", "--inlines", "--no-demangle",
                "--functions=short", "--obj=" + binary}},
              kToolSeconds, AddressesOf(chains))
          .output;
  const std::vector<std::string_view> lines = SplitLines(output);
  size_t at = 0;
  for (auto& [pc, chain] : chains) {
    for (; at + 1 < lines.size() && !lines[at].empty(); at += 2) {
      std::string_view place =
          lines[at + 1].substr(0, lines[at + 1].rfind(':'));
      while (place.starts_with("./")) place.remove_prefix(2);
      const size_t colon = place.rfind(':');
      if (lines[at] == "??") continue;
      chain.push_back(
          {std::string(lines[at]), std::string(place.substr(0, colon)), 0,
           ParseNumber<int64_t>(place.substr(colon + 1)).value_or(0)});
    }
    ++at;
  }
  return chains;
}

CheckRow RowOf(const std::string& peer, const GoComparison& result) {
  CheckRow row = {kWhat, peer, result.stacks, "stack", result.failures};
  std::vector<std::string> faults;
  for (const auto& [fault, count] : result.known) {
    faults.push_back(Format("{} ({})", fault, WithCommas(count)));
  }
  if (!faults.empty())
    row.note = Format("{}, known faults: {}.", peer, Join(faults, "; "));
  return row;
}

CheckRow CheckAgainstDwarf(const Go& go, const std::string& binary,
                           const std::vector<GoRecording>& recordings) {
  const std::string peer = Format("Go {} DWARF", go.release);
  if (!FindProgram("llvm-symbolizer")) {
    return {kWhat, peer, 0, "stack", {}, "llvm-symbolizer is not on PATH"};
  }
  Chains chains = Symbolize(binary, recordings);
  const auto compare = [&] {
    GoComparison all;
    for (const GoRecording& each : recordings) {
      CompareWithChains(each, go.minor, chains, all);
    }
    return all;
  };
  GoComparison result = compare();
  // Only now, as Go may first have to build the tool.
  if (!result.failures.empty()) {
    const Command addr2line = {
        {go.path, "tool", "addr2line", binary},
        {"GOROOT", "CGO_ENABLED=0", "GOTOOLCHAIN=local"}};
    const uint64_t changed = TakeRuntimeLines(
        MustRun(addr2line, kToolSeconds, AddressesOf(chains)).output, chains);
    result = compare();
    if (changed > 0)
      result.known["addresses where DWARF has another line than the runtime"] =
          changed;
  }
  return RowOf(peer, result);
}

CheckRow CheckAgainstBuilder(const Go& go,
                             const std::vector<GoRecording>& recordings) {
  GoComparison result;
  for (const GoRecording& each : recordings) {
    CompareWithGoBuilder(each, go.minor, result);
  }
  if (go.minor == 17 && !result.known.contains(kMarkAsLeafFault)) {
    result.failures.emplace_back(
        "Go 1.17 split no group, so the recorder missed golang/go 50996");
  }
  return RowOf(Format("Go {} builder", go.release), result);
}

void CheckWith(const Go& go, CheckContext& context) {
  ScratchFolder scratch;
  const std::string recorder = scratch.path() + "/recorder";
  context.progress.Show(Format("Go {}: building the recorder", go.release));
  MustRun({{"sh", RecorderSource() + "/build", go.path, recorder}},
          kToolSeconds);
  context.progress.Show(Format("Go {}: recording", go.release));
  MustRun({{recorder, "record", "-time", context.full ? "10s" : "500ms",
            scratch.path()}},
          kToolSeconds);
  // Samples reach the rarer kinds of code only by luck.
  if (context.full)
    MustRun({{recorder, "sweep", scratch.path()}}, kToolSeconds);
  const auto recordings =
      Map(ListFiles(scratch.path(), ".json"), GoRecording::Load);
  for (CheckRow row : {CheckAgainstDwarf(go, recorder, recordings),
                       CheckAgainstBuilder(go, recordings)}) {
    if (!row.failures.empty()) {
      scratch.Keep();
      row.failures.back() += "\nThe recordings are in " + scratch.path();
    }
    context.rows.push_back(row);
  }
}

void CheckGo(CheckContext& context) {
  for (const Go& go : context.Gos(kWhat, "stack")) CheckWith(go, context);
}

const Registered<CheckStep> kVectors({"inlining", 11, 0, CheckVectors});
const Registered<CheckStep> kGo({"go", 40, 1, CheckGo});

}  // namespace
}  // namespace plumbline::harness
