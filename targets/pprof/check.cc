#include "targets/pprof/check.h"

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "oracles/pprof/model.h"
#include "plumbline/inlining.h"
#include "support/format.h"
#include "targets/pprof/to_model.h"

namespace plumbline::targets::pprof {
namespace {

using Profiles = std::vector<ours::Profile>;

Verdict Compare(const char* cause, const model::Profile& got,
                const model::Profile& wanted) {
  if (got == wanted) return std::nullopt;
  const std::vector<std::string> a = Render(got);
  const std::vector<std::string> b = Render(wanted);
  const auto [at_a, at_b] =
      std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  return Finding{cause, Format("got:    {}\nwanted: {}",
                               at_a == a.end() ? "no more" : *at_a,
                               at_b == b.end() ? "no more" : *at_b)};
}

bool IsKind(const std::optional<ours::Error>& error, ours::ErrorKind kind) {
  return error && error->kind == kind;
}

Verdict CheckFaults(std::string_view file, const ours::Limits& limits,
                    const std::optional<ours::Error>& error,
                    std::vector<model::Fault> faults) {
  if (!error) return Finding{"accepted a bad profile", Render(faults.front())};
  // Within a record that cannot be read, either may stop before the other.
  const model::Fault got = ToModel(*error);
  const model::Fault unreadable = {model::kUnreadable, got.record, got.index};
  if (std::count(faults.begin(), faults.end(), got) == 0 &&
      std::count(faults.begin(), faults.end(), unreadable) == 0) {
    return Finding{"wrong error", Format("got:    {}\nwanted: {}",
                                         error->message, Render(faults[0]))};
  }

  const std::vector<ours::Error> listed = ours::Inspect(file, limits).faults;
  bool agree = !listed.empty() && listed.front().message == error->message;
  if (std::none_of(faults.begin(), faults.end(), [](const model::Fault& each) {
        return each.kind == model::kUnreadable;
      })) {
    agree &=
        listed.size() == std::min(faults.size(), ours::Inspection::kMaxFaults);
    for (const ours::Error& each : listed) {
      const auto found = std::find(faults.begin(), faults.end(), ToModel(each));
      agree &= found != faults.end();
      if (agree) faults.erase(found);
    }
  }
  if (agree) return std::nullopt;
  return Finding{"wrong list of faults", error->message};
}

Verdict CheckWrite(const Implementation& subject, const ours::Profile& profile,
                   ours::Compression compression) {
  std::string file;
  if (const auto error = subject.write(profile, file, compression)) {
    return Finding{"refused to write", error->message};
  }
  // Deflate packs no tighter than about 1000 to 1.
  const size_t max_size =
      file.size() * (compression == ours::Compression::kGzip ? 1100 : 1);
  const model::Decoded decoded = model::Decode(file, max_size);
  if (!decoded.faults.empty()) {
    return Finding{"wrote a bad profile", Render(decoded.faults.front())};
  }
  if (auto wrong =
          Compare("wrote wrongly", decoded.profile, ToModel(profile))) {
    return wrong;
  }
  ours::Profile again;
  if (!subject.read(file, again, {}) && again == profile) return std::nullopt;
  return Finding{"round trip changed the profile", ""};
}

// Breaks one rule of a profile in memory.
ours::Profile Spoil(ours::Profile profile, size_t way) {
  const auto past = [](const auto& table) {
    return static_cast<ours::Index>(table.size());
  };
  switch (way % 6) {
    case 0:
      profile.doc_url = past(profile.strings);
      break;
    case 1:
      profile.strings.front() = "x";
      break;
    case 2:
      profile.locations.push_back({.mapping = past(profile.mappings)});
      break;
    case 3:
      profile.locations.push_back({.lines = {{past(profile.functions)}}});
      break;
    case 4:
      profile.samples.push_back({.locations = {past(profile.locations)}});
      break;
    default:
      profile.samples.emplace_back().values.resize(profile.sample_types.size() +
                                                   1);
  }
  return profile;
}

// Offers a Merger every profile, and a spoilt one, so that some are refused.
Verdict CheckRefusals(const Profiles& all, const ours::Profile& merged,
                      size_t way) {
  const ours::Profile spoilt = Spoil(all.back(), way);
  ours::Profile copy = spoilt;
  std::string file;
  ours::Merger first;
  if (!IsKind(first.Add(spoilt), ours::ErrorKind::kInconsistent) ||
      !IsKind(Normalize(copy), ours::ErrorKind::kInconsistent) ||
      !IsKind(Write(spoilt, file), ours::ErrorKind::kInconsistent)) {
    return Finding{"accepted an inconsistent profile", ""};
  }
  for (const ours::Profile& profile : all) {
    ours::Merger moved = std::move(first);
    static_cast<void>(moved.Add(profile));
    first = std::move(moved);
  }
  if (!first.Build(copy) && copy == merged) return std::nullopt;
  return Finding{"a refused profile changed the merge", ""};
}

// Turns a merged profile into a builder's result, and has that converted back.
Verdict CheckFromInlining(const model::Profile& source) {
  inlining::Profile stacks;
  model::Profile wanted = {.sample_types = {{"samples", "count"}},
                           .period_type = {"samples", "count"},
                           .period = 1};
  for (const model::Function& in : source.functions) {
    stacks.functions.push_back({in.name, in.file, in.start_line});
    wanted.functions.push_back({in.name, in.name, in.file, in.start_line});
  }
  for (const model::Location& in : source.locations) {
    if (stacks.locations.empty() ||
        stacks.locations.back().mapping != in.mapping) {
      wanted.mappings.push_back({.flags = 15});
    }
    stacks.locations.push_back({in.mapping, in.address});
    wanted.locations.push_back({wanted.mappings.size(), in.address});
    for (const model::Line& line : in.lines) {
      const size_t function = std::find(source.functions.begin(),
                                        source.functions.end(), line.function) -
                              source.functions.begin();
      stacks.locations.back().lines.push_back({function, line.line});
      wanted.locations.back().lines.push_back(
          {wanted.functions[function], line.line});
    }
  }
  for (const model::Sample& in : source.samples) {
    const int64_t count = in.values.front() & INT64_MAX;
    stacks.samples.push_back({in.locations, static_cast<uint64_t>(count)});
    wanted.samples.push_back({in.locations, {}, {count}});
  }
  return Compare("wrong conversion", ToModel(ours::FromInlining(stacks)),
                 wanted);
}

// Equal profiles are written as equal bytes, so these hold byte for byte.
Verdict CheckLaws(const Implementation& subject, const Profiles& inputs,
                  const ours::Profile& merged) {
  ours::Profile other = merged;
  if (Normalize(other) || other != merged) {
    return Finding{"merge is not idempotent", ""};
  }
  if (inputs.size() == 1) return std::nullopt;
  if (subject.merge({inputs.rbegin(), inputs.rend()}, other) ||
      other != merged) {
    return Finding{"merge is not commutative", ""};
  }
  // The rest alone may overflow where the whole does not.
  ours::Profile rest;
  if (!subject.merge({inputs.begin() + 1, inputs.end()}, rest) &&
      (subject.merge({inputs.front(), rest}, other) || other != merged)) {
    return Finding{"merge is not associative", ""};
  }
  return std::nullopt;
}

Verdict CheckMerge(const Implementation& subject, const Profiles& all,
                   const std::vector<model::Profile>& truths, size_t salt) {
  Profiles inputs;
  std::vector<model::Profile> terms;
  ours::Profile merged;
  for (size_t i = 0; i < all.size(); ++i) {
    if (Compatible(truths.front(), truths[i])) {
      inputs.push_back(all[i]);
      terms.push_back(truths[i]);
    } else if (!IsKind(subject.merge({all.front(), all[i]}, merged),
                       ours::ErrorKind::kIncompatible)) {
      return Finding{"merged incompatible profiles", Format("0 and {}", i)};
    }
  }
  const std::optional<model::Profile> wanted = model::Merge(terms);
  const std::optional<ours::Error> error = subject.merge(inputs, merged);
  if (!wanted) {
    if (IsKind(error, ours::ErrorKind::kOverflow)) return std::nullopt;
    return Finding{"missed an overflow", ""};
  }
  if (error) return Finding{"refused to merge", error->message};
  if (auto wrong = Compare("wrong merge", ToModel(merged), *wanted)) {
    return wrong;
  }
  if (auto wrong = CheckLaws(subject, inputs, merged)) return wrong;
  if (auto wrong = CheckRefusals(all, merged, salt)) return wrong;
  return CheckFromInlining(*wanted);
}

// The reader reuses a profile's memory, and none of this may show through.
ours::Profile Leftovers() {
  return {.strings = {"old", "old"},
          .sample_types = {{1, 1}},
          .mappings = {{1, 1, 1, 1, 1, true, true, true, true}},
          .functions = {{1, 1, 1, 1}},
          .locations = {{0, 1, true, {{0, 1, 1}}}},
          .samples = {{{0}, {{1, 1, 1, 1}}, {1}}},
          .comments = {1}};
}

Verdict CheckAll(const Input& input, const Implementation& subject) {
  const ours::Limits limits = {input.max_size};
  Profiles valid;
  std::vector<model::Profile> truths;
  for (const std::string& text : input.files) {
    // A copy with no terminator, so that ASan sees a read past the end.
    const std::vector<char> copy(text.begin(), text.end());
    const std::string_view file(copy.data(), copy.size());
    model::Decoded truth = model::Decode(file, input.max_size);
    ours::Profile profile = Leftovers();
    const auto error = subject.read(file, profile, limits);
    if (!truth.faults.empty()) {
      if (auto wrong = CheckFaults(file, limits, error, truth.faults)) {
        return wrong;
      }
      continue;
    }
    if (error) return Finding{"refused a valid profile", error->message};
    if (auto wrong = Compare("read wrongly", ToModel(profile), truth.profile)) {
      return wrong;
    }
    const auto compression = file.starts_with('\x1f')
                                 ? ours::Compression::kGzip
                                 : ours::Compression::kNone;
    if (auto wrong = CheckWrite(subject, profile, compression)) return wrong;
    valid.push_back(std::move(profile));
    truths.push_back(std::move(truth.profile));
  }
  if (valid.empty()) return std::nullopt;
  return CheckMerge(subject, valid, truths, input.files.front().size());
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): planted bugs edit it.
std::optional<ours::Error> MergeAll(std::vector<ours::Profile> inputs,
                                    ours::Profile& merged) {
  ours::Merger merger;
  for (const ours::Profile& input : inputs) {
    if (auto error = merger.Add(input)) return error;
  }
  return merger.Build(merged);
}

Verdict Check(const Input& input, const Implementation& implementation) {
  try {
    return CheckAll(input, implementation);
  } catch (const std::exception& thrown) {
    return Finding{"exception", thrown.what()};
  }
}

}  // namespace plumbline::targets::pprof
