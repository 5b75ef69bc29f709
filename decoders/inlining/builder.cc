#include <algorithm>
#include <map>
#include <tuple>

#include "index_table.h"
#include "plumbline/inlining.h"

namespace plumbline::inlining {
namespace {

using internal::IndexTable;

/// What the symbolizer said of one PC. It is a cache: it reaches the profile
/// only through a sample, so a refused stack leaves no trace.
struct Frame {
  uint64_t mapping = 0;
  uint64_t pc = 0;
  bool exit = false;
  std::vector<uint64_t> marks;  ///< The parents that may follow it in a stack.
  std::vector<Line> lines;
};

uint64_t HashKey(const void* heap_address) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  return heap_address == nullptr ? 0 : 1;  // Fuzzers need repeatable paths.
#else
  return reinterpret_cast<uintptr_t>(
      heap_address);  // The loader randomises it.
#endif
}

}  // namespace

class Builder::State {
 public:
  explicit State(Symbolizer& symbolizer)
      : symbolizer_(symbolizer), hasher_(HashKey(this)) {}

  std::optional<Error> Add(std::span<const uint64_t> stack, uint64_t count);
  [[nodiscard]] Profile Build() const;

 private:
  std::optional<ErrorKind> Resolve(Frame& frame);
  std::optional<Error> Count(uint64_t hash, uint64_t count);

  Symbolizer& symbolizer_;
  internal::Hasher hasher_;
  std::map<Function, size_t> function_ids_;
  std::vector<Frame> frames_;
  IndexTable frame_ids_;
  std::vector<Sample> samples_;  // Their locations are indexes into frames_.
  IndexTable sample_ids_;
  std::vector<size_t> current_;  // Kept between calls for its capacity.
};

std::optional<ErrorKind> Builder::State::Resolve(Frame& frame) {
  std::vector<Site> chain;
  for (std::optional<Site> site = Site{frame.pc}; site;) {
    const std::optional<Symbol> symbol = symbolizer_.Symbolize(*site);
    if (!symbol) break;
    const bool is_parent = !chain.empty();
    if (!is_parent && symbol->exit) {
      frame.exit = true;
      break;
    }
    if (std::find(chain.begin(), chain.end(), *site) != chain.end()) {
      return ErrorKind::kParentCycle;
    }
    if (chain.size() == kMaxInlineDepth) return ErrorKind::kChainTooDeep;
    chain.push_back(*site);
    if (!is_parent || !symbol->wrapper) {
      Function function{std::string(symbol->function),
                        std::string(symbol->file), symbol->start_line};
      const auto entry =
          function_ids_.try_emplace(std::move(function), function_ids_.size());
      frame.lines.push_back({entry.first->second, symbol->line});
      if (is_parent && site->depth == 0) frame.marks.push_back(site->pc);
    }
    site = symbol->parent;
  }
  return std::nullopt;
}

std::optional<Error> Builder::State::Add(std::span<const uint64_t> stack,
                                         uint64_t count) {
  current_.clear();
  uint64_t stack_hash = 0;
  for (size_t next = 0; next < stack.size();) {
    const uint64_t pc = stack[next];
    const uint64_t mapping = symbolizer_.MappingOf(pc);
    const uint64_t hash = hasher_.Add(hasher_.Add(0, mapping), pc);
    size_t id = frame_ids_.Find(hash, [&](size_t index) {
      return std::tie(frames_[index].pc, frames_[index].mapping) ==
             std::tie(pc, mapping);
    });
    if (id == IndexTable::kAbsent) {
      Frame frame{mapping, pc};
      if (const auto fault = Resolve(frame)) return Error{*fault, next};
      id = frames_.size();
      frames_.push_back(std::move(frame));
      frame_ids_.Insert(hash, id);
    }
    ++next;
    if (frames_[id].exit) continue;
    for (const uint64_t mark : frames_[id].marks) {
      if (next < stack.size() && stack[next] == mark) ++next;
    }
    current_.push_back(id);
    stack_hash = hasher_.Add(stack_hash, hash);
  }
  return Count(stack_hash, count);
}

std::optional<Error> Builder::State::Count(uint64_t hash, uint64_t count) {
  const size_t id = sample_ids_.Find(hash, [&](size_t index) {
    return samples_[index].locations == current_;
  });
  const bool is_new = id == IndexTable::kAbsent;
  if (count > kMaxCount - (is_new ? 0 : samples_[id].count)) {
    return Error{ErrorKind::kCountOverflow};
  }
  if (is_new) {
    sample_ids_.Insert(hash, samples_.size());
    samples_.push_back({current_, count});
  } else {
    samples_[id].count += count;
  }
  return std::nullopt;
}

Profile Builder::State::Build() const {
  std::vector<bool> frame_used(frames_.size());
  std::vector<bool> function_used(function_ids_.size());
  std::vector<size_t> order;
  for (const Sample& sample : samples_) {
    for (const size_t id : sample.locations) {
      if (frame_used[id]) continue;
      frame_used[id] = true;
      order.push_back(id);
      for (const Line& line : frames_[id].lines) {
        function_used[line.function] = true;
      }
    }
  }
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return std::pair(frames_[a].mapping, frames_[a].pc - 1) <
           std::pair(frames_[b].mapping, frames_[b].pc - 1);
  });

  Profile profile;
  std::vector<size_t> function_index(function_ids_.size());
  for (const auto& [function, id] : function_ids_) {
    function_index[id] = profile.functions.size();
    if (function_used[id]) profile.functions.push_back(function);
  }
  std::vector<size_t> location_index(frames_.size());
  for (const size_t id : order) {
    location_index[id] = profile.locations.size();
    Location location{frames_[id].mapping, frames_[id].pc - 1,
                      frames_[id].lines};
    for (Line& line : location.lines) {
      line.function = function_index[line.function];
    }
    profile.locations.push_back(std::move(location));
  }
  profile.samples = samples_;
  for (Sample& sample : profile.samples) {
    for (size_t& id : sample.locations) id = location_index[id];
  }
  std::sort(profile.samples.begin(), profile.samples.end(),
            [](const Sample& a, const Sample& b) {
              return a.locations < b.locations;
            });
  return profile;
}

Builder::Builder(Symbolizer& symbolizer)
    : state_(std::make_unique<State>(symbolizer)) {}
Builder::Builder(Builder&& other) noexcept = default;
Builder& Builder::operator=(Builder&& other) noexcept = default;
Builder::~Builder() = default;

std::optional<Error> Builder::Add(std::span<const uint64_t> stack,
                                  uint64_t count) {
  return state_->Add(stack, count);
}

Profile Builder::Build() const { return state_->Build(); }

const char* Name(ErrorKind kind) noexcept {
  if (kind == ErrorKind::kParentCycle) return "parent_cycle";
  return kind == ErrorKind::kChainTooDeep ? "chain_too_deep" : "count_overflow";
}

}  // namespace plumbline::inlining
