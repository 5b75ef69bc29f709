// The words of requests and replies, and our side of them.
#include "targets/frames/suite.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/format.h"
#include "targets/frames/image.h"

namespace plumbline::targets::frames {
namespace {

template <typename T>
T NumberIn(std::string_view word) {
  const auto number = ParseNumber<T>(word);
  if (!number) throw InputError(Format("'{}' is not a number", Excerpt(word)));
  return *number;
}

std::string Merged(Sampler& sampler, Memory& memory, const Request& request) {
  for (const Thread& thread : sampler.Take(memory).threads) {
    if (thread.thread_id != ThreadOf(request)) continue;
    const MergedStack merged = sampler.Merge(NativeOf(request), thread);
    if (!merged) break;
    std::vector<std::string> words;
    for (const auto& [python, index] : *merged) {
      const Frame* frame = python ? &thread.frames.at(index) : nullptr;
      words.push_back(python ? WordOf(frame->function, frame->file, frame->line)
                             : std::to_string(index));
    }
    return Join(words, " ");
  }
  return kError;
}

}  // namespace

std::optional<Runtime> RuntimeOf(const Request& request) {
  const std::optional<uint64_t> address = ParseHex(request.words.at(2));
  const auto runtime = RuntimeNamed(request.words[1], address.value_or(0));
  if (!runtime || address) return runtime;
  throw InputError(Format("'{}' is not hex", Excerpt(request.words[2])));
}

uint64_t ThreadOf(const Request& request) {
  return NumberIn<uint64_t>(request.words.at(3));
}

std::vector<std::string> NativeOf(const Request& request) {
  const std::vector<std::string_view> names = Split(request.words.at(4), ",");
  return {names.begin(), names.end()};
}

std::string WordOf(std::string_view function, std::string_view file,
                   std::optional<int64_t> line) {
  return Format("{}:{}:{}", ToHex(AsBytes(function)), ToHex(AsBytes(file)),
                line ? std::to_string(*line) : "none");
}

model::Place ParsePlace(std::string_view word) {
  const size_t first = word.find(':');
  const size_t last = word.rfind(':');
  const auto function = FromHex(word.substr(0, first));
  const auto file = first == last
                        ? std::nullopt
                        : FromHex(word.substr(first + 1, last - first - 1));
  if (!function || !file)
    throw InputError(
        Format("'{}' is not FUNCTION:FILE:LINE, with the names in hex",
               Excerpt(word)));
  model::Place place = {std::string(AsText(*function)),
                        std::string(AsText(*file))};
  // A line that is out of range is wrong, and no nonsense.
  if (word.substr(last + 1) != "none")
    place.line = std::clamp<int64_t>(NumberIn<int64_t>(word.substr(last + 1)),
                                     INT32_MIN, INT32_MAX);
  return place;
}

std::string WordsOf(const model::Stacks& stacks) {
  std::string text;
  for (const model::Stack& stack : stacks.threads) {
    text += Format("thread={} ", stack.thread_id);
    for (const model::Place& place : stack.frames)
      text += WordOf(place.function, place.file, place.line) + " ";
    if (!stack.fault.empty()) text += "cut ";
  }
  return text + (stacks.fault.empty() ? "end" : "more end");
}

std::vector<model::Stacks> ParseSamples(std::string_view reply) {
  std::vector<model::Stacks> samples;
  model::Stacks sample;
  for (const std::string_view word : Split(reply, " \t\r")) {
    if (word == "end") {
      samples.push_back(std::exchange(sample, {}));
    } else if (word == "more") {
      sample.fault = word;
    } else if (word.starts_with("thread=")) {
      sample.threads.push_back({NumberIn<uint64_t>(word.substr(7))});
    } else if (sample.threads.empty()) {
      throw InputError(
          Format("expected thread=ID, more or end; found '{}'", Excerpt(word)));
    } else if (word == "cut") {
      sample.threads.back().fault = word;
    } else {
      sample.threads.back().frames.push_back(ParsePlace(word));
    }
  }
  return samples;
}

Solver SolverWith(const Planting& planted) {
  // A merge names its thread by thread_id, whatever a walk gives.
  Planting merging = planted;
  merging.erase("native_thread_ids");
  return [walks = BugsOf(planted),
          merges = BugsOf(merging)](const Request& request) -> std::string {
    const bool is_merge = request.words[0] == "native";
    const std::optional<Runtime> runtime = RuntimeOf(request);
    if (!runtime) return kUnsupported;
    std::deque<Moment> moments = ParseImage(request.files->front().bytes);
    std::optional<Sampler> sampler;
    try {
      sampler.emplace(is_merge ? merges : walks, *runtime, moments[0].first);
    } catch (const InputError&) {
      return kError;
    }
    if (is_merge) return Merged(*sampler, moments[0], request);
    std::vector<std::string> samples;
    samples.reserve(moments.size());
    for (Moment& moment : moments)
      samples.push_back(WordsOf(ToStacks(sampler->Take(moment))));
    return Join(samples, " ");
  };
}

}  // namespace plumbline::targets::frames
