#include "targets/frames/suite.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/format.h"

namespace plumbline::targets::frames {
namespace {

template <typename T>
T NumberIn(std::string_view word) {
  const auto number = ParseNumber<T>(word);
  if (!number) throw InputError(Format("'{}' is not a number", Excerpt(word)));
  return *number;
}

}  // namespace

std::optional<Runtime> RuntimeOf(const Request& request) {
  for (const decoder::Layout& layout : decoder::Layouts()) {
    if (decoder::BuildName(layout.python, layout.free_threaded) !=
        request.words.at(1))
      continue;
    if (const auto address = ParseHex(request.words.at(2)))
      return Runtime{layout.python, layout.free_threaded, *address};
    throw InputError(Format("'{}' is not hex", Excerpt(request.words[2])));
  }
  return std::nullopt;
}

uint64_t ThreadOf(const Request& request) {
  return NumberIn<uint64_t>(request.words.at(3));
}

std::vector<std::string> NativeOf(const Request& request) {
  const std::vector<std::string_view> names = Split(request.words.at(4), ",");
  return {names.begin(), names.end()};
}

std::string WordOf(const model::Place& place) {
  return Format("{}:{}:{}", ToHex(AsBytes(place.function)),
                ToHex(AsBytes(place.file)),
                place.line ? std::to_string(*place.line) : "none");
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
    for (const model::Place& place : stack.frames) text += WordOf(place) + " ";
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

}  // namespace plumbline::targets::frames
