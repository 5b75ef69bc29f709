// Tells a profile's format by its content, and hands on its samples.
#include "harness/formats/formats.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "support/error.h"
#include "support/format.h"
#include "support/read_text.h"

namespace plumbline::harness {
namespace {

constexpr double kLargestWeight = 1e15;
constexpr const char* kPrintPerf =
    "perf script -F comm,tid,ip,sym,srcline --inline -i perf.data";
constexpr const char* kPrintJfr =
    "jfr print --json --stack-depth 64 --events "
    "jdk.ExecutionSample,jdk.CPUTimeSample recording.jfr";

const char* ReadJson(std::string_view text, uint64_t max_values,
                     const AddressLookup& lookup, StackBuilder& stack) {
  const JsonView json =
      ParseJson(text, stack.source,
                {{"recording.events",
                  [&](const JsonView& event) { ReadJfrEvent(event, stack); }}},
                max_values);
  if (json.Find("recording")) return "JFR's JSON";
  if (json.Find("meta") && json.Find("threads")) {
    ReadPprof(ConvertFirefox(json, stack), lookup, stack);
    return "Firefox Profiler";
  }
  if (json.Find("shared")) {
    ReadSpeedscope(json, stack);
    return "speedscope";
  }
  if (json.Find("frames") && json.Find("missed_samples")) {
    ReadStackprof(json, stack);
    return "stackprof";
  }
  if (json.Find("head") && json["head"].Find("selfSize")) {
    ReadHeapProfile(json, stack);
    return ".heapprofile";
  }
  if (!json.Find("nodes"))
    stack.Fail(
        Format("it is {}; {}",
               json.Find("head")
                   ? "the old form of .cpuprofile, with a tree under 'head'"
                   : "JSON of no kind that is known",
               kFormatsToGive));
  ReadCpuProfile(json, stack);
  return ".cpuprofile";
}

// Only their own tools read these, and print them as text.
void ConvertWithTool(std::string& bytes, const std::string& path,
                     uint64_t max_size) {
  const bool is_perf = bytes.starts_with("PERFILE");
  if (!is_perf && !bytes.starts_with(std::string_view("FLR\0", 4))) return;
  const auto parts = Split(is_perf ? kPrintPerf : kPrintJfr, " ");
  const std::vector<std::string> words(parts.begin(), parts.end());
  if (!FindProgram(words[0]))
    throw InputError(
        Format("{}: only {} reads it, and that is not on PATH; give the output "
               "of `{}`",
               Printable(path), words[0], ShellCommand(words)));
  const ScratchFolder folder;
  folder.Write(words.back(), bytes);
  Completed run =
      Run({words, {"DEBUGINFOD_URLS"}, folder.path(), "", max_size}, 600);
  if (!run.ok() || run.output.empty())
    throw InputError(Format("{}: `{}` gave no samples: it {}\n{}",
                            Printable(path), ShellCommand(words),
                            run.Describe(), PrintableLines(run.errors)));
  bytes = std::move(run.output);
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

void StackBuilder::RequireAtMost(uint64_t total) const {
  if (total > max_frames)
    Fail(OverRecordLimit(max_frames, "frames in all its stacks"));
}

void StackBuilder::Emit(PrintedSample sample) {
  RequireAtMost(emitted += frames.size());
  ++clock;
  sample.weight = std::min(sample.weight, kLargestWeight);
  sample.count = std::min(sample.count, kLargestWeight);
  sample.frames = frames;
  if (sample.weight > 0) sink(sample);
}

void StackBuilder::EmitLeafFirst(const PrintedSample& sample) {
  std::ranges::reverse(frames);
  Emit(sample);
  frames.clear();
}

const char* ReadSamplesOf(const std::string& path, const SampleSink& sink,
                          const AddressLookup& lookup,
                          const pprof::Limits& limits) {
  std::string bytes;
  if (const auto error = ReadPlainProfile(path, limits, bytes))
    FailOnProfile(path, *error);
  ConvertWithTool(bytes, path, limits.max_size);
  return ReadSamples(std::move(bytes), path, sink, lookup, limits);
}

const char* ReadSamples(std::string bytes, const std::string& source,
                        const SampleSink& sink, const AddressLookup& lookup,
                        pprof::Limits limits) {
  StackBuilder stack = {source, sink, limits.max_parts()};
  if (bytes.starts_with("MOJ") && bytes.size() > 3 && bytes[3] < ' ') {
    ReadMojo(bytes, stack);
    return "MOJO";
  }
  if (auto converted = ConvertOtlp(bytes, stack)) {
    ReadPprof(std::move(*converted), lookup, stack);
    return "OTLP";
  }
  pprof::Profile profile;
  limits.max_size = pprof::Limits::kLargestMaxSize;
  const std::optional<pprof::Error> error = pprof::Read(bytes, profile, limits);
  if (!error) {
    ReadPprof(std::move(profile), lookup, stack);
    return "pprof";
  }
  const std::string text = DecodeText(std::move(bytes));
  const std::string_view start = std::string_view(text).substr(0, 65536);
  if (Trim(text).empty()) stack.Fail("it is empty");
  // A binary format has a tag or a length among its first bytes.
  const std::string_view head = start.substr(0, 32);
  if (std::ranges::any_of(head, [](uint8_t c) { return c < '\t'; })) {
    if (error->kind == pprof::ErrorKind::kTooLarge)
      FailOnProfile(source, *error);
    stack.Fail(Format("its format is not known; {}. Read as pprof: {}",
                      kFormatsToGive, Excerpt(error->message, 1000)));
  }
  if (const size_t nul = text.find('\0'); nul != std::string::npos) {
    stack.Fail(Format("line {} has a NUL byte, so it is not text; {}",
                      1 + std::count(text.data(), text.data() + nul, '\n'),
                      kFormatsToGive));
  }
  if (Trim(start).starts_with('{'))
    return ReadJson(text, 2 * limits.max_records, lookup, stack);
  const std::vector<std::string_view> lines = SplitLines(start);
  if (std::ranges::any_of(lines, IsPerfFrame)) {
    ReadPerfScript(text, stack);
    return "perf script";
  }
  if (std::ranges::any_of(lines, IsPerfSample))
    stack.Fail("it is `perf script` output with no callers; record with -g");
  ReadFolded(text, stack);
  return "folded stacks";
}

}  // namespace plumbline::harness
