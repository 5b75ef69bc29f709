// Tells a profile's format by its content, and hands on its samples.
#include <cmath>

#include "harness/formats/formats.h"
#include "support/error.h"
#include "support/format.h"
#include "support/read_text.h"

namespace plumbline::harness {
namespace {

constexpr double kLargestCount = 1e12;

const char* ReadJson(std::string_view text, uint64_t max_values,
                     StackBuilder& stack) {
  const JsonView json =
      ParseJson(text, stack.source,
                {{"recording.events",
                  [&](const JsonView& event) { ReadJfrEvent(event, stack); }}},
                max_values);
  if (json.Find("recording")) return "JFR's JSON";
  if (json.Find("shared")) {
    ReadSpeedscope(json, stack);
    return "speedscope";
  }
  if (!json.Find("nodes"))
    stack.Fail(
        "it is JSON, but not speedscope's, a .cpuprofile or that of `jfr print "
        "--json`");
  ReadCpuProfile(json, stack);
  return ".cpuprofile";
}

}  // namespace

void StackBuilder::Fail(std::string_view problem) const {
  throw InputError(Format("{}: {}", Printable(source), problem));
}

void StackBuilder::Push(PrintedFrame frame) {
  if (frames.size() == max_depth)
    Fail(Format("a stack has more than the limit of {} frames", max_depth));
  frames.push_back(frame);
}

void StackBuilder::Emit(double count, bool truncated) {
  // Where stacks share their callers, a few bytes can stand for a deep one.
  if ((emitted += frames.size()) > max_frames)
    Fail(OverRecordLimit(max_frames, "frames in all its stacks"));
  const double whole = std::ceil(std::min(count, kLargestCount));
  if (whole > 0) sink({frames, static_cast<uint64_t>(whole), truncated});
}

void StackBuilder::EmitLeafFirst(double count, bool truncated) {
  std::ranges::reverse(frames);
  if (!frames.empty()) Emit(count, truncated);
  frames.clear();
}

const char* ReadSamples(std::string bytes, const std::string& source,
                        const SampleSink& sink, const AddressLookup& lookup,
                        pprof::Limits limits) {
  StackBuilder stack = {source, sink, limits.max_parts()};
  if (bytes.starts_with("PERFILE"))
    stack.Fail(
        "it is perf's own file: give the output of `perf script -F "
        "comm,tid,ip,sym,srcline --inline`");
  if (bytes.starts_with(std::string_view("FLR\0", 4)))
    stack.Fail(
        "it is a JFR recording: give the output of `jfr print --json "
        "--stack-depth 64`");
  pprof::Profile profile;
  limits.max_size = pprof::Limits::kLargestMaxSize;
  const std::optional<pprof::Error> error = pprof::Read(bytes, profile, limits);
  if (!error) {
    ReadPprof(profile, lookup, stack);
    return "pprof";
  }
  const std::string text = DecodeText(std::move(bytes));
  const std::string_view start = std::string_view(text).substr(0, 65536);
  if (Trim(text).empty()) stack.Fail("it is empty");
  // A binary format has a tag or a length among its first bytes.
  const std::string_view head = start.substr(0, 32);
  if (std::ranges::any_of(head, [](uint8_t c) { return c < '\t'; }))
    FailOnProfile(source, *error);
  if (const size_t nul = text.find('\0'); nul != std::string::npos) {
    stack.Fail(Format("line {} has a NUL byte, so the text is damaged",
                      1 + std::count(text.data(), text.data() + nul, '\n')));
  }
  if (Trim(start).starts_with('{'))
    return ReadJson(text, 2 * limits.max_records, stack);
  const std::vector<std::string_view> lines = SplitLines(start);
  if (std::ranges::any_of(lines, IsPerfFrame)) {
    ReadPerfScript(text, stack);
    return "perf script";
  }
  ReadFolded(text, stack);
  return "folded stacks";
}

}  // namespace plumbline::harness
