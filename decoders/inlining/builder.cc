#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include "decoders/inlining/chain.h"
#include "decoders/inlining/frame_table.h"
#include "decoders/support/interner.h"
#include "plumbline/inlining.h"

namespace plumbline::inlining {

using internal::Frame;

static_assert(kMaxInlineDepth <= UINT16_MAX, "Frame::mark_count is too narrow");

class Builder::State {
 public:
  explicit State(Symbolizer& symbolizer) : symbolizer_(symbolizer) {}

  std::optional<Error> Add(std::span<const uint64_t> stack, uint64_t count,
                           uint32_t& id);
  [[nodiscard]] Profile Build(std::vector<uint32_t>& ids) const;

 private:
  std::optional<ErrorKind> Resolve(uint64_t mapping, uint64_t pc);

  Symbolizer& symbolizer_;

  // What the symbolizer said. It is a cache: it reaches the profile only
  // through a sample, so a refused stack leaves no trace.
  internal::FrameTable frames_;
  std::vector<uint64_t> marks_;
  std::vector<Location> locations_;
  std::map<Function, size_t> function_ids_;

  support::Interner<uint32_t> samples_;  // Lists of indexes into locations_.
  std::vector<uint64_t> counts_;
  std::vector<uint32_t> current_;  // Kept between calls for its size.
};

std::optional<ErrorKind> Builder::State::Resolve(uint64_t mapping,
                                                 uint64_t pc) {
  Frame frame{mapping, pc, marks_.size()};
  Location location{mapping, pc - 1};
  const internal::Walked walked = internal::WalkChain(
      symbolizer_, pc, [&](const Symbol& symbol, std::optional<uint64_t> mark) {
        Function function{std::string(symbol.function),
                          std::string(symbol.file), symbol.start_line};
        const auto entry = function_ids_.try_emplace(std::move(function),
                                                     function_ids_.size());
        location.lines.push_back({entry.first->second, symbol.line});
        if (mark) marks_.push_back(*mark);
      });
  if (walked.fault) {
    marks_.resize(frame.first_mark);
    return walked.fault;
  }
  frame.exit = walked.exit;
  frame.mark_count = static_cast<uint16_t>(marks_.size() - frame.first_mark);
  frame.location = static_cast<uint32_t>(locations_.size());
  locations_.push_back(std::move(location));
  frames_.Insert(frame);
  return std::nullopt;
}

std::optional<Error> Builder::State::Add(std::span<const uint64_t> stack,
                                         uint64_t count, uint32_t& id) {
  if (current_.size() < stack.size()) current_.resize(stack.size());
  size_t depth = 0;
  for (size_t next = 0; next < stack.size();) {
    const uint64_t pc = stack[next];
    const uint64_t mapping = symbolizer_.MappingOf(pc);
    const Frame* frame = &frames_.Find(mapping, pc);
    if (frame->location == Frame::kAbsent) [[unlikely]] {
      if (const auto fault = Resolve(mapping, pc)) return Error{*fault, next};
      frame = &frames_.Find(mapping, pc);
    }
    ++next;
    // An exit frame is written too, and then written over: that saves a branch.
    current_[depth] = frame->location;
    depth += frame->exit ? 0 : 1;
    for (size_t i = 0; i < frame->mark_count && next < stack.size(); ++i) {
      if (stack[next] == marks_[frame->first_mark + i]) ++next;
    }
  }
  // Checked first, so that a new stack is never interned and then refused.
  if (count > kMaxCount) return Error{ErrorKind::kCountOverflow};
  id = samples_.Intern({current_.data(), depth});
  if (id == counts_.size()) counts_.push_back(0);
  if (count > kMaxCount - counts_[id]) return Error{ErrorKind::kCountOverflow};
  counts_[id] += count;
  return std::nullopt;
}

Profile Builder::State::Build(std::vector<uint32_t>& ids) const {
  std::vector<bool> location_used(locations_.size());
  std::vector<bool> function_used(function_ids_.size());
  std::vector<size_t> order;
  order.reserve(locations_.size());
  for (uint32_t sample = 0; sample < samples_.size(); ++sample) {
    for (const uint32_t id : samples_[sample]) {
      if (location_used[id]) continue;
      location_used[id] = true;
      order.push_back(id);
      for (const Line& line : locations_[id].lines) {
        function_used[line.function] = true;
      }
    }
  }
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return std::pair(locations_[a].mapping, locations_[a].address) <
           std::pair(locations_[b].mapping, locations_[b].address);
  });

  Profile profile;
  profile.functions.reserve(function_ids_.size());
  profile.locations.reserve(order.size());
  std::vector<size_t> function_index(function_ids_.size());
  for (const auto& [function, id] : function_ids_) {
    function_index[id] = profile.functions.size();
    if (function_used[id]) profile.functions.push_back(function);
  }
  std::vector<size_t> location_index(locations_.size());
  for (const size_t id : order) {
    location_index[id] = profile.locations.size();
    for (Line& line : profile.locations.emplace_back(locations_[id]).lines) {
      line.function = function_index[line.function];
    }
  }
  ids.resize(samples_.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::sort(ids.begin(), ids.end(), [&](uint32_t a, uint32_t b) {
    const std::span<const uint32_t> left = samples_[a];
    const std::span<const uint32_t> right = samples_[b];
    const auto [x, y] =
        std::mismatch(left.begin(), left.end(), right.begin(), right.end());
    return y != right.end() &&
           (x == left.end() || location_index[*x] < location_index[*y]);
  });
  profile.samples.reserve(ids.size());
  for (const uint32_t id : ids) {
    Sample sample{{samples_[id].begin(), samples_[id].end()}, counts_[id]};
    for (size_t& each : sample.locations) each = location_index[each];
    profile.samples.push_back(std::move(sample));
  }
  return profile;
}

Builder::Builder(Symbolizer& symbolizer)
    : state_(std::make_unique<State>(symbolizer)) {}
Builder::Builder(Builder&& other) noexcept = default;
Builder& Builder::operator=(Builder&& other) noexcept = default;
Builder::~Builder() = default;

std::optional<Error> Builder::Add(std::span<const uint64_t> stack,
                                  uint64_t count) {
  uint32_t id = 0;
  return state_->Add(stack, count, id);
}

std::optional<Error> Builder::Identify(std::span<const uint64_t> stack,
                                       uint32_t& id) {
  return state_->Add(stack, 0, id);
}

Profile Builder::Build(std::vector<uint32_t>* ids) const {
  std::vector<uint32_t> unwanted;
  return state_->Build(ids != nullptr ? *ids : unwanted);
}

const char* Name(ErrorKind kind) noexcept {
  static constexpr auto kNames = std::to_array<const char*>(
      {"parent_cycle", "chain_too_deep", "count_overflow", "value_count"});
  return kNames[static_cast<size_t>(kind)];
}

}  // namespace plumbline::inlining
