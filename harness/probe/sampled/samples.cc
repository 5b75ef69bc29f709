#include "harness/probe/sampled/samples.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "harness/symbolize/call_sites.h"
#include "harness/symbolize/mapped_binary.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness::sampled {
namespace {

class BareAddresses {
 public:
  explicit BareAddresses(std::string path) : path_(std::move(path)) {}

  std::vector<SourceFrame> FramesAt(const pprof::Profile& profile,
                                    const pprof::Location& location,
                                    bool is_caller) {
    asked_ |= location.mapping.has_value();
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
    const uint64_t address = location.address - (is_caller ? 1 : 0);
    const pprof::MappedFile& mapping = mappings_[*location.mapping];
    auto linked = binary_->LinkedAddress(address, mapping);
    // samply counts from the start of the file's image, wherever it is linked.
    if (!linked && mapping.limit == 0)
      linked = binary_->LinkedAddress(address, {.limit = UINT64_MAX});
    if (!choice_.ours[*location.mapping] || !linked) return {};
    used_ = true;
    return binary_->FramesAt(*linked);
  }

  [[nodiscard]] bool lacks_binary() const { return asked_ && !binary_; }
  [[nodiscard]] bool used() const { return used_; }

 private:
  std::string path_;
  std::optional<Binary> binary_;
  std::vector<pprof::MappedFile> mappings_;
  MappingChoice choice_;
  bool asked_ = false;
  bool used_ = false;
};

// "main", "Main.main([Ljava/lang/String;)V" or "main+0x19".
bool IsMain(std::string_view name) {
  const std::vector<std::string_view> parts =
      Split(TakeWord(name, " (+"), ".:`");
  return !parts.empty() &&
         (parts.back() == "main" || parts.back().starts_with("main_["));
}

std::string Printed(const std::vector<const PrintedFrame*>& frames) {
  std::string text;
  for (const PrintedFrame* frame : frames) {
    const std::string name =
        frame->name.empty() ? "no name" : Excerpt(frame->name, 120);
    if (frame->line <= 0 && Contains(name, kNamePrefix) &&
        HidesALine(frame->name))
      throw InputError(
          Format("the frame '{}' seems to have a line, in a form that is not "
                 "known; write it as 'f (file:12)'",
                 name));
    text +=
        frame->file.empty() && frame->line <= 0
            ? name + "\n"
            : Format("{} ({}{})\n", name,
                     Excerpt(BaseName(std::string(frame->file))),
                     frame->line <= 0
                         ? ""
                         : Format("{}{}", frame->file.empty() ? "line " : ":",
                                  frame->line));
  }
  return text;
}

class Collector {
 public:
  explicit Collector(const Program& program)
      : program_(program), outline_(program) {
    for (const Function& each : program.functions)
      by_name_.emplace(each.name, by_name_.size());
  }

  void Add(const PrintedSample& sample) {
    Thread& thread = threads_[std::string(sample.thread)];
    const auto frames = sample.frames;
    const auto first = std::ranges::find_if(frames, [&](const auto& each) {
      return FunctionIn(each.name).has_value();
    });
    if (first == frames.end()) return AddUnplaced(sample, thread);
    file_ = first->file;
    thread.start = std::min(thread.start, sample.time.value_or(0));
    thread.end = std::max(thread.end, sample.time.value_or(0));
    count_ += sample.count;
    weight_ += sample.weight;
    samples_.of_allocations |= sample.of_allocations;
    const Depth depth(
        frames.size(),
        std::ranges::count(frames, false, &PrintedFrame::inlined));
    deepest_ = {std::max(deepest_.first, depth.first),
                std::max(deepest_.second, depth.second)};
    std::vector<const PrintedFrame*> ours;
    const Steps steps = StepsOf(frames, *first, ours);
    Stack& stack = stacks_[{steps, sample.truncated, depth}];
    if (stack.steps.empty()) stack = {steps, Printed(ours)};
    stack.weight += sample.weight;
  }

  Samples Finish() && {
    const double scale = weight_ > 0 ? count_ / weight_ : 1;
    for (auto& [key, stack] : stacks_) {
      const auto& [steps, truncated, depth] = key;
      // No stack is deeper than one that a limit has cut.
      stack.may_lack_root = truncated || depth.first == deepest_.first ||
                            depth.second == deepest_.second;
      stack.weight *= scale;
      for (const Detail detail : DetailsIn(steps))
        samples_.with[detail] += stack.weight;
      samples_.stacks.push_back(std::move(stack));
    }
    for (const auto& [name, thread] : threads_) {
      const bool is_another = thread.start > thread.end && !name.empty();
      for (const auto& [key, weight] : thread.unplaced) {
        const auto& [time, file] = key;
        const bool is_lost = (time > thread.start && time < thread.end) ||
                             (!file.empty() && file == file_);
        (is_another ? samples_.elsewhere
         : is_lost  ? samples_.lost
                    : samples_.unplaced) += scale * weight;
      }
    }
    return std::move(samples_);
  }

 private:
  static constexpr size_t kLongestName = 1024;
  static constexpr size_t kMostSteps = 100;  // No right stack has so many.
  using Depth = std::pair<size_t, size_t>;  // With inlined frames, and without.
  struct Thread {
    double start = HUGE_VAL;  // Of its samples in the program's functions.
    double end = -HUGE_VAL;
    // By time, and by the file in which they claim a function's lines.
    std::map<std::pair<double, std::string>, double> unplaced;
  };

  void AddUnplaced(const PrintedSample& sample, Thread& thread) {
    // The program may be in `main`, or stopped by its runtime.
    bool is_possible = !sample.time || sample.truncated;
    std::string file;
    for (const PrintedFrame& frame : sample.frames) {
      const bool is_ours = FileOf(frame) == Step::kOurs;
      is_possible |= is_ours || IsMain(frame.name) ||
                     frame.name.starts_with("(garbage collect");
      if (is_ours && (Contains(frame.name, kNamePrefix) ||
                      outline_.WorkAt(frame.line) != Work::kNone))
        file = frame.file;
    }
    thread.unplaced[{is_possible ? -HUGE_VAL : *sample.time, file}] +=
        sample.weight;
  }

  // A closure's name may hold those of several functions. Its own is the last.
  std::optional<int> FunctionIn(std::string_view name) {
    name = name.substr(0, kLongestName);
    std::optional<int> function;
    for (size_t at = 0; (at = name.find(kNamePrefix, at)) != std::string::npos;
         ++at) {
      const auto found = by_name_.find(name.substr(at, kNameSize));
      if (found != by_name_.end()) function = found->second;
      samples_.hint =
          " It seems to be of a program with another seed, language or --only.";
    }
    return function;
  }

  [[nodiscard]] Step::File FileOf(const PrintedFrame& frame) const {
    if (frame.file.empty()) return Step::kUnstated;
    return frame.file.substr(frame.file.find_last_of("/\\") + 1) ==
                   program_.file
               ? Step::kOurs
               : Step::kAnother;
  }

  // Ruby gives such a method, as `Integer#^`, the file and line of its call.
  [[nodiscard]] bool IsBuiltIn(const PrintedFrame& frame,
                               const Steps& steps) const {
    const std::string_view name =
        frame.name.substr(frame.name.find_last_of("#.") + 1);
    return !steps.empty() && steps.back().line == frame.line &&
           frame.line > 0 && frame.line <= std::ssize(outline_.lines) &&
           !name.empty() && Contains(outline_.lines[frame.line - 1], name);
  }

  // `first` shows how the profiler writes the program's file.
  Steps StepsOf(std::span<const PrintedFrame> frames, const PrintedFrame& first,
                std::vector<const PrintedFrame*>& ours) {
    Steps steps;
    for (const PrintedFrame& frame : frames) {
      std::optional<int> function = FunctionIn(frame.name);
      const bool in_file =
          frame.file == first.file && FileOf(frame) == Step::kOurs;
      const int caller = steps.empty() ? kMain : steps.back().function;
      if (!function && (in_file || frame.file.empty())) {
        // The debug data of C++ and Rust gives a closure no name of its own.
        if (caller >= 0 && program_.functions[caller].starts.size() > 1 &&
            (Contains(frame.name, "operator()") ||
             Contains(frame.name, "{closure")))
          function = caller;
        else if (in_file && !IsBuiltIn(frame, steps))
          function = outline_.main_call > 0 && Contains(frame.name, "main") &&
                             !Contains(frame.name, "<")
                         ? kMain
                         : kTopLevel;
        else if (outline_.main_call > 0 && first.file.empty() &&
                 IsMain(frame.name))
          function = kMain;
      }
      if (!function || steps.size() == kMostSteps) continue;
      // A runtime may have a `main` of its own, and Ruby a second, empty top.
      if (steps.size() == 1 && caller < 0 && caller == *function &&
          (!in_file || steps[0].line == 0))
        steps.clear();
      steps.push_back(
          {*function, std::max<int64_t>(frame.line, 0), FileOf(frame)});
      ours.resize(steps.size());
      ours.back() = &frame;
    }
    return steps;
  }

  [[nodiscard]] std::set<Detail> DetailsIn(const Steps& steps) const {
    std::set<Detail> details;
    bool is_outer = true;
    for (const Step& step : steps) {
      is_outer &= step.function < 0;
      if (is_outer)
        details.insert(step.function == kMain ? kMainFrame : kTopLevelFrame);
      if (step.function < 0) continue;
      const Function& function = program_.functions[step.function];
      if (step.file != Step::kUnstated) details.insert(kFiles);
      if (function.always_inlined) details.insert(kInlinedFrames);
      // Some formats give the line where a function starts.
      if (step.line == 0 || IsAmong(step.line, function.starts)) continue;
      details.insert(kLeafLines);
      if (&step != &steps.back()) details.insert(kCallerLines);
    }
    return details;
  }

  const Program& program_;
  Outline outline_;
  std::map<std::string_view, int> by_name_;
  Samples samples_;
  std::map<std::tuple<Steps, bool, Depth>, Stack> stacks_;
  std::map<std::string, Thread> threads_;
  std::string file_;  // As the profiler writes it.
  Depth deepest_;
  double count_ = 0;
  double weight_ = 0;
};

}  // namespace

const char* ReadSamplesIn(const std::string& folder, const std::string& path,
                          const SampleSink& sink, const pprof::Limits& limits) {
  BareAddresses addresses(folder + "/program");
  return ReadSamplesOf(path, sink,
                       std::bind_front(&BareAddresses::FramesAt, &addresses),
                       limits);
}

Samples LoadSamples(const std::string& path, const Program& program,
                    const std::string& folder, const pprof::Limits& limits) {
  Collector collector(program);
  BareAddresses addresses(folder + "/program");
  const char* format = ReadSamplesOf(
      path, std::bind_front(&Collector::Add, &collector),
      std::bind_front(&BareAddresses::FramesAt, &addresses), limits);
  Samples samples = std::move(collector).Finish();
  samples.format = format;
  if (addresses.lacks_binary())
    samples.hint =
        " It has bare addresses, which need the built program in the folder.";
  samples.looked_up = addresses.used();
  return samples;
}

}  // namespace plumbline::harness::sampled
