// Each format has a file of its own, behind the reader of profile_files.h.
#ifndef HARNESS_FORMATS_FORMATS_H_
#define HARNESS_FORMATS_FORMATS_H_

#include "harness/formats/profile_files.h"
#include "support/json.h"

namespace plumbline::harness {

/// Decompresses Zstandard or lz4 frames, and leaves anything else alone.
std::optional<pprof::Error> ExpandFrames(std::string& bytes, uint64_t max_size);

/// The same for one of gperftools' CPU profiles, which becomes profile.proto.
std::optional<pprof::Error> ConvertGperftools(std::string& bytes,
                                              const pprof::Limits& limits = {});

/// One stack at a time, on its way to the sink.
struct StackBuilder {
  [[noreturn]] void Fail(std::string_view problem) const;
  /// Where stacks share their callers, a few bytes can stand for many frames.
  void RequireAtMost(uint64_t total) const;
  void Push(PrintedFrame frame);
  void Emit(PrintedSample sample);
  /// Also starts the next stack.
  void EmitLeafFirst(const PrintedSample& sample);

  std::string source;
  SampleSink sink;
  uint64_t max_frames = UINT64_MAX;  ///< In all its stacks.
  size_t max_depth = kDeepestSample;
  std::vector<PrintedFrame> frames;
  uint64_t emitted = 0;
  double clock = 0;  ///< How many samples have gone before.
};

inline constexpr const char* kFormatsToGive =
    "give pprof, OTLP, folded stacks, speedscope, .cpuprofile, or the output "
    "of perf, JFR, samply, stackprof or Austin";

/// These two become pprof's model, where labels give threads and times.
pprof::Profile ConvertFirefox(const JsonView& json, const StackBuilder& stack);
/// Nothing if it is not OTLP.
std::optional<pprof::Profile> ConvertOtlp(std::string_view bytes,
                                          const StackBuilder& stack);

void ReadCpuProfile(const JsonView& json, StackBuilder& stack);
void ReadHeapProfile(const JsonView& json, StackBuilder& stack);
/// In a dump, frames are not taken apart, and counts may be absent.
void ReadFolded(std::string_view text, StackBuilder& stack,
                bool is_dump = false);
void ReadJfrEvent(const JsonView& event, StackBuilder& stack);
void ReadMojo(std::string_view bytes, StackBuilder& stack);
void ReadPerfScript(std::string_view text, StackBuilder& stack);
void ReadPprof(pprof::Profile profile, const AddressLookup& lookup,
               StackBuilder& stack);
void ReadSpeedscope(const JsonView& json, StackBuilder& stack);
void ReadStackprof(const JsonView& json, StackBuilder& stack);

/// Indented, with an address and then a symbol.
bool IsPerfFrame(std::string_view line);
/// A whole sample on one line, as perf prints those that have no callers.
bool IsPerfSample(std::string_view line);
/// "f (a.py:3)", "f (a.c)", "f - a.rb:3", "a.py:f:3", "a.py:3 - f",
/// "f a.js:3:1", "f:3" or "f".
PrintedFrame ParseFrame(std::string_view whole);
/// "12", or "0.5".
std::optional<double> ParseCount(std::string_view word);

inline pprof::StringIndex AddString(pprof::Profile& profile,
                                    std::string_view text) {
  profile.strings.emplace_back(text);
  return static_cast<pprof::StringIndex>(profile.strings.size() - 1);
}

/// Adds a function for it too.
inline void AddLine(pprof::Profile& profile, pprof::Location& location,
                    std::string_view name, std::string_view file,
                    int64_t line) {
  location.lines.push_back(
      {static_cast<pprof::Index>(profile.functions.size()), line});
  profile.functions.push_back(
      {.name = AddString(profile, name), .file = AddString(profile, file)});
}

inline std::string_view TextOrEmpty(const JsonView& object,
                                    std::string_view key) {
  return object.Find(key) ? std::string_view(object[key].String()) : "";
}

inline int64_t NumberOrZero(const JsonView& object, std::string_view key) {
  return object.Find(key) ? object[key].Integer<int64_t>() : 0;
}

inline std::vector<JsonView> ItemsOrNone(const JsonView& object,
                                         std::string_view key) {
  return object.Find(key) ? object[key].Items() : std::vector<JsonView>();
}

}  // namespace plumbline::harness

#endif  // HARNESS_FORMATS_FORMATS_H_
