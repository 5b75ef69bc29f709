#include "harness/probe/sampled/formats.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "harness/formats/profile_files.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json.h"
#include "support/read_text.h"

namespace plumbline::harness::sampled {
namespace {

constexpr double kLargestCount = 1e12;

// One stack at a time, on its way to the sink.
class StackBuilder {
 public:
  StackBuilder(const std::string& source, const SampleSink& sink,
               uint64_t max_frames)
      : source_(source), sink_(sink), max_frames_(max_frames) {}

  [[noreturn]] void Fail(std::string_view problem) const {
    throw InputError(Format("{}: {}", Printable(source_), problem));
  }

  void Push(PrintedFrame frame) {
    if (frames.size() == kDeepestSample)
      Fail(Format("a stack has more than the limit of {} frames",
                  kDeepestSample));
    frames.push_back(frame);
  }

  void Emit(double count, bool truncated = false) {
    // Where stacks share their callers, a few bytes can stand for a deep one.
    if ((emitted_ += frames.size()) > max_frames_)
      Fail(OverRecordLimit(max_frames_, "frames in all its stacks"));
    if (count > 0)
      sink_({frames,
             static_cast<uint64_t>(std::ceil(std::min(count, kLargestCount))),
             truncated});
  }

  void EmitLeafFirst(double count, bool truncated = false) {
    std::reverse(frames.begin(), frames.end());
    if (!frames.empty()) Emit(count, truncated);
    frames.clear();
  }

  std::vector<PrintedFrame> frames;

 private:
  const std::string& source_;
  const SampleSink& sink_;
  uint64_t max_frames_;
  uint64_t emitted_ = 0;
};

// "12", or "0.5".
std::optional<double> ParseCount(std::string_view word) {
  const auto whole = ParseNumber<uint64_t>(word.substr(0, word.find('.')));
  if (!whole || word.find_first_not_of("0123456789.") != std::string_view::npos)
    return std::nullopt;
  return static_cast<double>(*whole) +
         (word.find_first_not_of("0.", word.find('.')) == std::string_view::npos
              ? 0
              : 0.5);
}

// The ":12" that ends a word, or that a column follows, after any folders. An
// address or a C++ scope has no such thing.
int64_t LineIn(std::string_view text) {
  for (size_t colon = text.rfind('/') + 1;
       (colon = text.find(':', colon)) != std::string_view::npos;) {
    const std::string_view rest = text.substr(++colon);
    const size_t end =
        std::min(rest.find_first_not_of("0123456789"), rest.size());
    if (end > 0 &&
        (end == rest.size() || Contains(" ):]", rest.substr(end, 1)) ||
         rest.substr(end).starts_with("_[")))
      return ParseNumber<int64_t>(rest.substr(0, end)).value_or(0);
  }
  return 0;
}

void ReadFolded(std::string_view text, StackBuilder& stack) {
  // Its numbers are microseconds, and each line is one sample.
  const bool is_austin = text.starts_with("# austin");
  size_t number = 0;
  while (!text.empty()) {
    ++number;
    const std::string_view line = Trim(TakeLine(text));
    if (line.empty() || line.starts_with('#')) continue;
    const size_t space = line.find_last_of(" \t");
    const auto count = is_austin ? 1 : ParseCount(line.substr(space + 1));
    if (!count) {
      stack.Fail(
          Format("line {}: '{}' does not end in a count. If these are not "
                 "folded stacks, give pprof, speedscope, .cpuprofile, "
                 "`perf script` or `jfr print --json`",
                 number, Excerpt(line)));
    }
    if (space == std::string_view::npos) continue;  // An empty stack.
    stack.frames.clear();
    bool truncated = false;
    for (std::string_view rest = line.substr(0, space); !rest.empty();) {
      const std::string_view part = Trim(TakeWord(rest, ";"));
      truncated = truncated || Contains(part, "truncated") || part == "...";
      if (!part.empty()) stack.Push({part, LineIn(part)});
    }
    stack.Emit(*count, truncated);
  }
}

// Indented, with an address and then a symbol.
bool IsPerfFrame(std::string_view line) {
  if (!line.starts_with('\t') && !line.starts_with(' ')) return false;
  const bool has_address =
      ParseNumber<uint64_t>(TakeWord(line, " \t"), 16).has_value();
  const std::string_view symbol = TakeWord(line, " \t");
  return has_address && !symbol.empty() && !ParseCount(symbol);
}

void ReadPerfScript(std::string_view text, StackBuilder& stack) {
  // An unwinder that runs out of copied stack ends in this address.
  const auto emit = [&] {
    stack.EmitLeafFirst(
        1, !stack.frames.empty() &&
               stack.frames.back().text.starts_with("ffffffffffffffff "));
  };
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    if (IsPerfFrame(line)) {
      stack.Push({Trim(line)});
    } else if (Trim(line).empty() || Trim(line).data() == line.data()) {
      emit();
    } else if (!stack.frames.empty()) {
      stack.frames.back().line = LineIn(line);
    }
  }
  emit();
}

void ReadPprof(const pprof::Profile& profile, const AddressLookup& lookup,
               StackBuilder& stack) {
  std::optional<size_t> column;
  for (size_t i = 0; i < profile.sample_types.size(); ++i) {
    const pprof::ValueType& type = profile.sample_types[i];
    if (profile.strings[type.type] == "samples" ||
        (!column && profile.strings[type.unit] == "count"))
      column = i;
  }
  std::map<std::pair<pprof::Index, bool>, std::vector<SourceFrame>> looked_up;
  for (const pprof::Sample& sample : profile.samples) {
    for (const pprof::Index index : sample.locations) {
      const pprof::Location& location = profile.locations[index];
      for (const pprof::Line& line : location.lines)
        stack.Push({profile.strings[profile.functions[line.function].name],
                    line.line});
      if (!location.lines.empty()) continue;
      const bool is_caller = !stack.frames.empty();
      const auto [entry, is_new] = looked_up.try_emplace({index, is_caller});
      if (is_new && lookup)
        entry->second = lookup(profile, location, is_caller);
      for (const SourceFrame& frame : entry->second)
        stack.Push({frame.name, frame.line});
      if (entry->second.empty()) stack.Push({});
    }
    stack.EmitLeafFirst(column ? static_cast<double>(sample.values[*column])
                               : 1);
  }
}

int64_t NumberOrZero(const JsonView& object, std::string_view key) {
  return object.Find(key) ? object[key].Integer<int64_t>() : 0;
}

std::vector<JsonView> ItemsOrNone(const JsonView& object,
                                  std::string_view key) {
  return object.Find(key) ? object[key].Items() : std::vector<JsonView>();
}

void ReadSpeedscope(const JsonView& json, StackBuilder& stack) {
  std::vector<PrintedFrame> table;
  for (const JsonView& frame : json["shared"]["frames"].Items())
    table.push_back({frame["name"].String(), NumberOrZero(frame, "line")});
  const auto push = [&](const JsonView& index) {
    if (index.Integer<size_t>() >= table.size())
      index.Fail("there is no such frame");
    stack.Push(table[index.Integer<size_t>()]);
  };
  for (const JsonView& profile : json["profiles"].Items()) {
    // Other weights are times, which do not say how many samples there were.
    const bool counts =
        profile.Find("unit") && profile["unit"].String() == "none";
    const std::vector<JsonView> weights =
        counts ? ItemsOrNone(profile, "weights") : std::vector<JsonView>();
    size_t number = 0;
    for (const JsonView& sample : ItemsOrNone(profile, "samples")) {
      for (const JsonView& index : sample.Items()) push(index);
      stack.Emit(number < weights.size() ? weights[number++].Real() : 1);
      stack.frames.clear();
    }
    double last = 0;
    for (const JsonView& event : ItemsOrNone(profile, "events")) {
      if (event["at"].Real() > std::exchange(last, event["at"].Real()) &&
          !stack.frames.empty())
        stack.Emit(1);
      if (event["type"].String() == "O") {
        push(event["frame"]);
      } else if (stack.frames.empty()) {
        event.Fail("it closes a frame that is not open");
      } else {
        stack.frames.pop_back();
      }
    }
    stack.frames.clear();
  }
}

void ReadCpuProfile(const JsonView& json, StackBuilder& stack) {
  struct Node {
    std::string_view function;
    std::optional<int64_t> parent;
    double count = 0;
  };
  std::map<int64_t, Node> nodes;
  for (const JsonView& each : json["nodes"].Items()) {
    const auto id = each["id"].Integer<int64_t>();
    nodes[id].function = each["callFrame"]["functionName"].String();
    if (each.Find("parent")) nodes[id].parent = NumberOrZero(each, "parent");
    if (!json.Find("samples"))
      nodes[id].count = static_cast<double>(NumberOrZero(each, "hitCount"));
    for (const JsonView& child : ItemsOrNone(each, "children"))
      nodes[child.Integer<int64_t>()].parent = id;
  }
  for (const JsonView& id : ItemsOrNone(json, "samples")) {
    if (!nodes.contains(id.Integer<int64_t>()))
      id.Fail("there is no such node");
    ++nodes[id.Integer<int64_t>()].count;
  }
  for (const JsonView& each : json["nodes"].Items()) {
    std::optional<int64_t> id = each["id"].Integer<int64_t>();
    double left = std::exchange(nodes[*id].count, 0);
    stack.frames.clear();
    for (; id; id = nodes[*id].parent) stack.Push({nodes[*id].function});
    std::reverse(stack.frames.begin(), stack.frames.end());
    for (const JsonView& tick : ItemsOrNone(each, "positionTicks")) {
      stack.frames.back().line = tick["line"].Integer<int64_t>();
      stack.Emit(tick["ticks"].Real());
      left -= tick["ticks"].Real();
    }
    stack.frames.back().line = 0;
    stack.Emit(left);
  }
}

void ReadJfrEvent(const JsonView& event, StackBuilder& stack) {
  if (event["type"].String() != "jdk.ExecutionSample") return;
  const std::optional<JsonView> trace = event["values"].Find("stackTrace");
  if (!trace) return;
  for (const JsonView& frame : (*trace)["frames"].Items())
    stack.Push(
        {frame["method"]["name"].String(), NumberOrZero(frame, "lineNumber")});
  stack.EmitLeafFirst(1,
                      trace->Find("truncated") && (*trace)["truncated"].Bool());
}

const char* ReadJson(std::string_view text, const std::string& source,
                     uint64_t max_values, StackBuilder& stack) {
  const JsonView json =
      ParseJson(text, source,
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

const char* ReadSamples(std::string bytes, const std::string& source,
                        const SampleSink& sink, const AddressLookup& lookup,
                        pprof::Limits limits) {
  StackBuilder stack(source, sink, limits.max_parts());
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
  if (std::any_of(head.begin(), head.end(), [](uint8_t c) { return c < '\t'; }))
    FailOnProfile(source, *error);
  if (const size_t nul = text.find('\0'); nul != std::string::npos) {
    stack.Fail(Format("line {} has a NUL byte, so the text is damaged",
                      1 + std::count(text.data(), text.data() + nul, '\n')));
  }
  if (Trim(start).starts_with('{'))
    return ReadJson(text, source, 2 * limits.max_records, stack);
  const std::vector<std::string_view> lines = SplitLines(start);
  if (std::any_of(lines.begin(), lines.end(), IsPerfFrame)) {
    ReadPerfScript(text, stack);
    return "perf script";
  }
  ReadFolded(text, stack);
  return "folded stacks";
}

}  // namespace plumbline::harness::sampled
