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
  void Push(PrintedFrame frame);
  void Emit(double count, bool truncated = false);
  /// Also starts the next stack.
  void EmitLeafFirst(double count, bool truncated = false);

  std::string source;
  SampleSink sink;
  uint64_t max_frames = UINT64_MAX;  ///< In all its stacks.
  size_t max_depth = kDeepestSample;
  std::vector<PrintedFrame> frames;
  uint64_t emitted = 0;
};

void ReadCpuProfile(const JsonView& json, StackBuilder& stack);
/// In a dump, counts may be absent, and mean nothing.
void ReadFolded(std::string_view text, StackBuilder& stack,
                bool is_dump = false);
void ReadJfrEvent(const JsonView& event, StackBuilder& stack);
void ReadPerfScript(std::string_view text, StackBuilder& stack);
void ReadPprof(const pprof::Profile& profile, const AddressLookup& lookup,
               StackBuilder& stack);
void ReadSpeedscope(const JsonView& json, StackBuilder& stack);

/// Indented, with an address and then a symbol.
bool IsPerfFrame(std::string_view line);
/// "12", or "0.5".
std::optional<double> ParseCount(std::string_view word);
/// The ":12" that ends a word, or that a column follows, after any folders. An
/// address or a C++ scope has no such thing, and gives 0.
int64_t LineIn(std::string_view text);

inline int64_t NumberOrZero(const JsonView& object, std::string_view key) {
  return object.Find(key) ? object[key].Integer<int64_t>() : 0;
}

inline std::vector<JsonView> ItemsOrNone(const JsonView& object,
                                         std::string_view key) {
  return object.Find(key) ? object[key].Items() : std::vector<JsonView>();
}

}  // namespace plumbline::harness

#endif  // HARNESS_FORMATS_FORMATS_H_
