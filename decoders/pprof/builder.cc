#include <algorithm>
#include <array>
#include <map>

#include "decoders/pprof/finish.h"
#include "decoders/support/interner.h"
#include "plumbline/pprof_builder.h"

namespace plumbline::pprof {
namespace {

void SetHeader(const Header& header, Profile& profile) {
  const auto add = [&](const Quantity& quantity) {
    return ValueType{AddString(profile, quantity.type),
                     AddString(profile, quantity.unit)};
  };
  profile.sample_types.clear();
  for (const Quantity& type : header.sample_types)
    profile.sample_types.push_back(add(type));
  profile.period_type = add(header.period_type);
  profile.period = header.period;
  profile.time_nanos = header.time_nanos;
  profile.duration_nanos = header.duration_nanos;
}

void SetMappings(const std::vector<MappedFile>& files, Profile& profile) {
  profile.mappings.clear();
  std::map<uint64_t, Index> by_limit;
  for (const MappedFile& each : files) {
    by_limit.emplace(each.limit, profile.mappings.size());
    profile.mappings.push_back({each.start, each.limit, each.offset,
                                AddString(profile, each.file),
                                AddString(profile, each.build_id)});
  }
  for (Location& location : profile.locations) {
    const auto found = by_limit.upper_bound(location.address);
    const bool inside = found != by_limit.end() &&
                        files[found->second].start <= location.address;
    location.mapping = inside ? std::optional(found->second) : std::nullopt;
  }
  SetFlags(profile, std::vector<bool>(files.size(), true));
}

}  // namespace

struct Builder::State {
  State(inlining::Symbolizer& source, Header given)
      : symbolizer(source), header(std::move(given)), stacks(source) {}

  [[nodiscard]] std::span<const int64_t> ValuesOf(size_t sample) const {
    const size_t count = header.sample_types.size();
    return std::span(values).subspan(sample * count, count);
  }

  // In the order of their stacks, and then of their labels.
  void SetSamples(const std::vector<uint32_t>& stack_ids,
                  Profile& profile) const {
    std::vector<uint32_t> stack_rank(stack_ids.size());
    for (uint32_t i = 0; i < stack_ids.size(); ++i)
      stack_rank[stack_ids[i]] = i;
    std::vector<uint32_t> label_rank(label_ids.size());
    std::vector<std::vector<Label>> labels;
    for (const auto& [tags, id] : label_ids) {
      label_rank[id] = static_cast<uint32_t>(labels.size());
      labels.emplace_back();
      for (const Tag& tag : tags) {
        labels.back().push_back({AddString(profile, tag.key),
                                 AddString(profile, tag.text), tag.number,
                                 AddString(profile, tag.unit)});
      }
    }
    std::vector<std::array<uint32_t, 3>> order(samples.size());
    for (uint32_t i = 0; i < samples.size(); ++i) {
      order[i] = {stack_rank[samples[i][0]], label_rank[samples[i][1]], i};
    }
    std::sort(order.begin(), order.end());

    const std::vector<Sample> unlabelled = std::move(profile.samples);
    profile.samples.clear();
    profile.samples.reserve(order.size());
    for (const auto& [stack, label, sample] : order) {
      const std::span<const int64_t> sums = ValuesOf(sample);
      profile.samples.push_back({unlabelled[stack].locations,
                                 labels[label],
                                 {sums.begin(), sums.end()}});
    }
  }

  inlining::Symbolizer& symbolizer;
  Header header;
  inlining::Builder stacks;
  std::map<std::vector<Tag>, uint32_t> label_ids;
  support::Interner<uint32_t> samples;  // A stack's id, and its labels'.
  std::vector<int64_t> values;
  std::vector<Tag> current;  // Kept between calls for its memory.
};

Builder::Builder(inlining::Symbolizer& symbolizer, Header header)
    : state_(std::make_unique<State>(symbolizer, std::move(header))) {}
Builder::Builder(Builder&& other) noexcept = default;
Builder& Builder::operator=(Builder&& other) noexcept = default;
Builder::~Builder() = default;

std::optional<inlining::Error> Builder::Add(std::span<const uint64_t> stack,
                                            std::span<const int64_t> values,
                                            std::span<const Tag> labels) {
  State& state = *state_;
  if (values.empty() || values.size() != state.header.sample_types.size()) {
    return inlining::Error{inlining::ErrorKind::kValueCount};
  }
  std::array<uint32_t, 2> key{};
  if (auto error = state.stacks.Identify(stack, key[0])) return error;

  // As in pprof, only the order of one key's labels is part of the sample.
  const auto by_key = [](const Tag& a, const Tag& b) { return a.key < b.key; };
  std::vector<Tag>& tags = state.current;
  tags.assign(labels.begin(), labels.end());
  if (tags.size() > 1) std::stable_sort(tags.begin(), tags.end(), by_key);
  key[1] =
      state.label_ids.try_emplace(tags, state.label_ids.size()).first->second;

  // Only an old sample can overflow, so a refusal leaves no new one behind.
  const size_t first = state.samples.Intern(key) * values.size();
  state.values.resize(state.samples.size() * values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    int64_t sum = 0;
    if (__builtin_add_overflow(state.values[first + i], values[i], &sum)) {
      return inlining::Error{inlining::ErrorKind::kCountOverflow};
    }
  }
  for (size_t i = 0; i < values.size(); ++i)
    state.values[first + i] += values[i];
  return std::nullopt;
}

Profile Builder::Build() const {
  std::vector<uint32_t> stack_ids;
  Profile profile = FromInlining(state_->stacks.Build(&stack_ids));
  for (Function& function : profile.functions) {
    function.name = AddString(profile, state_->symbolizer.ReadableName(
                                           profile.strings[function.name]));
  }
  SetHeader(state_->header, profile);
  if (!state_->header.mappings.empty())
    SetMappings(state_->header.mappings, profile);
  state_->SetSamples(stack_ids, profile);
  Pool(profile);
  return profile;
}

}  // namespace plumbline::pprof
