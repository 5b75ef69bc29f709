#include "harness/probe/sampled/samples.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "harness/formats/formats.h"
#include "harness/symbolize/call_sites.h"
#include "harness/symbolize/mapped_binary.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness::sampled {
namespace {

// Gives lines to the bare addresses that are in the built program, and says so.
void LookUp(const std::string& folder, Samples& samples,
            pprof::Profile& profile) {
  const auto is_bare = [](const pprof::Location& at) {
    return at.mapping && at.lines.empty();
  };
  if (std::ranges::none_of(profile.locations, is_bare)) return;
  if (!RegularFileSize(folder + "/program")) {
    samples.hint =
        " It has bare addresses, which need the built program in the folder.";
    return;
  }
  Binary binary(BinaryOptions{folder + "/program"}, "");
  const std::vector<pprof::MappedFile> mappings = MappingsOf(profile);
  const MappingChoice choice = ChooseMappings(binary, mappings);
  const CallSites sites =
      FindCallSites(profile, binary, LinkedAddresses(profile, binary, choice));
  if (!choice.by_build_id) sites.RequireBuildOf(binary);
  for (size_t i = 0; i < profile.locations.size(); ++i) {
    pprof::Location& at = profile.locations[i];
    if (!is_bare(at) || !choice.ours[*at.mapping]) continue;
    // Whether or not the profiler has stepped back too, this is in the call.
    const uint64_t address = at.address - (sites.is_caller[i] ? 1 : 0);
    auto linked = binary.LinkedAddress(address, mappings[*at.mapping]);
    // samply counts from the start of the file's image, wherever it is linked.
    if (!linked && mappings[*at.mapping].limit == 0)
      linked = binary.LinkedAddress(address, {.limit = UINT64_MAX});
    if (!linked) continue;
    samples.looked_up = true;
    for (const SourceFrame& frame : binary.FramesAt(*linked))
      AddLine(profile, at, frame.name, frame.file, frame.line);
  }
}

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
    std::string place = Excerpt(BaseName(std::string(frame->file)));
    if (frame->line > 0)
      place += Format("{}{}", place.empty() ? "line " : ":", frame->line);
    text += place.empty() ? name + "\n" : Format("{} ({})\n", name, place);
  }
  return text;
}

class Collector {
 public:
  Collector(const Program& program, Samples& samples)
      : program_(program), outline_(program), samples_(samples) {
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
    placed_.Add({sample.weight, sample.count});
    samples_.of_allocations |= sample.of_allocations;
    const Depth depth(
        frames.size(),
        std::ranges::count(frames, false, &PrintedFrame::inlined));
    deepest_ = {std::max(deepest_.first, depth.first),
                std::max(deepest_.second, depth.second)};
    std::vector<const PrintedFrame*> ours;
    const Steps steps = StepsOf(frames, *first, ours);
    Stack& stack = stacks_[{steps, sample.truncated, depth}];
    if (stack.steps.empty()) stack = {steps, Printed(ours), DetailsIn(steps)};
    stack.amount.Add({sample.weight, sample.count});
    for (const Detail detail : stack.details) {
      if ((with_[detail] += sample.count) >= kFewest)
        samples_.details.insert(detail);
    }
  }

  void Finish() {
    const double scale =
        placed_.weight > 0 ? placed_.count / placed_.weight : 1;
    for (auto& [key, stack] : stacks_) {
      const auto& [steps, truncated, depth] = key;
      // No stack is deeper than one that a limit has cut.
      stack.may_lack_root = truncated || depth.first == deepest_.first ||
                            depth.second == deepest_.second;
      stack.amount.weight *= scale;
      stack.details.merge(Details(samples_.details));
      samples_.stacks.push_back(std::move(stack));
    }
    Amount start_up;
    for (const auto& [name, thread] : threads_) {
      for (const auto& [key, amount] : thread.unplaced) {
        const auto& [time, is_possible, file] = key;
        Amount* kind = &samples_.unplaced;
        if (thread.start > thread.end && !name.empty())
          kind = &samples_.elsewhere;
        else if (!file.empty() && file == file_)
          kind = &samples_.lost;
        else if (time && *time < thread.end &&
                 (*time < thread.start || !is_possible))
          kind = *time < thread.start ? &start_up : &samples_.lost;
        kind->Add({scale * amount.weight, amount.count});
      }
    }
    (start_up.weight < placed_.count ? samples_.elsewhere : samples_.unplaced)
        .Add(start_up);
  }

 private:
  static constexpr size_t kLongestName = 1024;
  static constexpr size_t kMostSteps = 100;  // No right stack has so many.
  using Depth = std::pair<size_t, size_t>;  // With inlined frames, and without.
  struct Thread {
    double start = HUGE_VAL;  // Of its samples in the program's functions.
    double end = -HUGE_VAL;
    // By time, by whether the program can be there, and by the file in which
    // they claim a function's lines.
    std::map<std::tuple<std::optional<double>, bool, std::string>, Amount>
        unplaced;
  };

  void AddUnplaced(const PrintedSample& sample, Thread& thread) {
    // The program may be in `main`, or stopped by its runtime.
    bool is_possible = sample.truncated;
    std::string file;
    for (const PrintedFrame& frame : sample.frames) {
      const bool is_ours = FileOf(frame) == Step::kOurs;
      is_possible |= is_ours || IsMain(frame.name) ||
                     frame.name.starts_with("(garbage collect");
      if (is_ours && (Contains(frame.name, kNamePrefix) ||
                      outline_.WorkAt(frame.line) != Work::kNone))
        file = frame.file;
    }
    thread.unplaced[{sample.time, is_possible, file}].Add(
        {sample.weight, sample.count});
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

  [[nodiscard]] Details DetailsIn(const Steps& steps) const {
    Details details;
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
  Samples& samples_;
  std::map<std::tuple<Steps, bool, Depth>, Stack> stacks_;
  std::map<std::string, Thread> threads_;
  std::string file_;  // As the profiler writes it.
  Depth deepest_;
  Amount placed_;
  std::map<Detail, double> with_;
};

}  // namespace

const char* ReadSamplesIn(const std::string& folder, const std::string& path,
                          const SampleSink& sink, const pprof::Limits& limits) {
  Samples unused;
  return ReadSamplesOf(
      path, sink, std::bind_front(LookUp, folder, std::ref(unused)), limits);
}

Samples LoadSamples(const std::string& path, const Program& program,
                    const std::string& folder, const pprof::Limits& limits) {
  Samples samples;
  Collector collector(program, samples);
  samples.format =
      ReadSamplesOf(path, std::bind_front(&Collector::Add, &collector),
                    std::bind_front(LookUp, folder, std::ref(samples)), limits);
  collector.Finish();
  return samples;
}

}  // namespace plumbline::harness::sampled
