#include "harness/probe/sampled/samples.h"

#include <algorithm>
#include <utility>

#include "harness/symbolize/call_sites.h"
#include "harness/symbolize/mapped_binary.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness::sampled {
namespace {

// Sums of counts stay far below 2^64.
constexpr uint64_t kMostSamples = uint64_t{1} << 50;

class BareAddresses {
 public:
  explicit BareAddresses(std::string path) : path_(std::move(path)) {}

  std::vector<SourceFrame> FramesAt(const pprof::Profile& profile,
                                    const pprof::Location& location,
                                    bool is_caller) {
    if (!location.mapping || !RegularFileSize(path_)) return {};
    if (!binary_) {
      binary_.emplace(BinaryOptions{path_}, "");
      mappings_ = MappingsOf(profile);
      choice_ = ChooseMappings(*binary_, mappings_);
      if (!choice_.by_build_id) {
        FindCallSites(profile, *binary_,
                      LinkedAddresses(profile, *binary_, choice_))
            .RequireBuildOf(*binary_);
      }
    }
    // Whether or not the profiler has stepped back too, this is in the call.
    const auto linked = binary_->LinkedAddress(
        location.address - (is_caller ? 1 : 0), mappings_[*location.mapping]);
    return choice_.ours[*location.mapping] && linked
               ? binary_->FramesAt(*linked)
               : std::vector<SourceFrame>();
  }

  [[nodiscard]] bool used() const { return binary_.has_value(); }

 private:
  std::string path_;
  std::optional<Binary> binary_;
  std::vector<pprof::MappedFile> mappings_;
  MappingChoice choice_;
};

class Collector {
 public:
  explicit Collector(const Program& program) : program_(program) {
    for (const Function& each : program.functions)
      by_name_.emplace(each.name, by_name_.size());
  }

  void Add(const PrintedSample& sample) {
    Steps steps;
    for (const PrintedFrame& frame : sample.frames) {
      // A closure's name may hold those of several functions. Its own is the
      // last.
      const std::string_view text = frame.text.substr(0, kLongestName);
      std::optional<int> function;
      for (size_t at = 0;
           (at = text.find(kNamePrefix, at)) != std::string_view::npos; ++at) {
        const auto found = by_name_.find(text.substr(at, kNameSize));
        if (found != by_name_.end())
          function = found->second;
        else
          samples_.of_another_program = true;
      }
      if (!function) continue;
      steps.push_back({*function, std::max<int64_t>(frame.line, 0)});
      if (!samples_.printed.contains(steps.back()))
        samples_.printed[steps.back()] = Excerpt(text, 120);
    }
    const uint64_t count = std::min(sample.count, kMostSamples - total_);
    total_ += count;
    const bool has_root = std::ranges::any_of(steps, [&](const Step& step) {
      return step.function + 1 == std::ssize(program_.functions);
    });
    if (steps.empty())
      samples_.elsewhere += count;
    else if (has_root || sample.truncated)
      samples_.counts[{steps, !has_root}] += count;
    else
      rootless_[sample.frames.size()][steps] += count;
  }

  Samples Finish() && {
    SettleRootless();
    const auto function_of = [&](const Step& step) -> const Function& {
      return program_.functions[step.function];
    };
    const bool has_lines =
        IsUsual([](const Step& step, bool) { return step.line > 0; });
    if (!IsUsual([&](const Step& step, bool) {
          const std::vector<int>& starts = function_of(step).starts;
          return step.line > 0 && !IsAmong(step.line, starts);
        })) {
      samples_.notes.emplace_back(
          has_lines ? "Each frame has its function's first line, so lines were "
                      "not judged."
                    : "It states no lines, so lines were not judged.");
      for (const auto& [stack, count] : std::exchange(samples_.counts, {})) {
        auto plain = stack;
        for (Step& step : plain.first) {
          samples_.printed.try_emplace({step.function, 0},
                                       samples_.printed.at(step));
          step.line = 0;
        }
        samples_.counts[plain] += count;
      }
    } else if (!IsUsual([](const Step& step, bool is_caller) {
                 return is_caller && step.line > 0;
               })) {
      samples_.notes.emplace_back(
          "It states no lines for callers, so only those of leaves were "
          "judged.");
    }
    samples_.omits_inlined = !IsUsual([&](const Step& step, bool) {
      return function_of(step).always_inlined;
    }) && std::ranges::any_of(program_.functions, [](const Function& each) {
      return each.always_inlined;
    });
    if (samples_.omits_inlined)
      samples_.notes.emplace_back(
          "It shows no inlined function, so those were not judged.");
    return std::move(samples_);
  }

 private:
  static constexpr size_t kLongestName = 1024;

  // Whether 2% of the samples have such a frame. A few strays settle nothing.
  bool IsUsual(
      const std::function<bool(const Step&, bool is_caller)>& is_such) const {
    uint64_t with = 0;
    for (const auto& [stack, count] : samples_.counts) {
      const Steps& steps = stack.first;
      if (std::ranges::any_of(steps, [&](const Step& step) {
            return is_such(step, &step != &steps.back());
          }))
        with += count;
    }
    return with > 0 && 50 * with >= total_ - samples_.elsewhere;
  }

  // Stacks that a limit has cut all have its depth.
  void SettleRootless() {
    std::map<size_t, uint64_t> by_depth;
    uint64_t all = 0;
    for (const auto& [depth, stacks] : rootless_) {
      for (const auto& [steps, count] : stacks) by_depth[depth] += count;
      all += by_depth[depth];
    }
    for (const auto& [depth, stacks] : rootless_) {
      const bool is_limit = by_depth[depth] * 20 >= all * 19;
      if (is_limit)
        samples_.notes.push_back(
            Format("{} cut at {}, and judged on what is there.",
                   by_depth[depth] == 1
                       ? "1 sample was"
                       : WithCommas(by_depth[depth]) + " samples were",
                   Counted(depth, "frame")));
      for (const auto& [steps, count] : stacks)
        samples_.counts[{steps, is_limit}] += count;
    }
  }

  const Program& program_;
  std::map<std::string_view, int> by_name_;
  Samples samples_;
  uint64_t total_ = 0;
  std::map<size_t, std::map<Steps, uint64_t>> rootless_;  // By depth.
};

}  // namespace

Samples LoadSamples(const std::string& path, const Program& program,
                    const std::string& folder, const pprof::Limits& limits) {
  std::string bytes;
  if (const auto error = ReadPlainProfile(path, limits, bytes))
    FailOnProfile(path, *error);
  Collector collector(program);
  BareAddresses addresses(folder + "/program");
  const char* format = ReadSamples(
      std::move(bytes), path,
      [&](const PrintedSample& sample) { collector.Add(sample); },
      [&](const auto&... arguments) {
        return addresses.FramesAt(arguments...);
      },
      limits);
  Samples samples = std::move(collector).Finish();
  samples.format = format;
  if (addresses.used())
    samples.notes.emplace_back(
        "Its bare addresses were looked up in the built program.");
  return samples;
}

}  // namespace plumbline::harness::sampled
