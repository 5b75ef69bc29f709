#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "decoders/pprof/errors.h"
#include "decoders/pprof/merged_header.h"
#include "decoders/pprof/references.h"
#include "decoders/pprof/string_pool.h"
#include "decoders/support/interner.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {
namespace {

// Records are interned as rows of numbers, which makes every field part of the
// key. A Location is one row for itself and one for each Line.
using Row = std::array<uint64_t, 3>;

// A sum that does not fit: its sample type, and the name of its stack's leaf.
using Overflow = std::pair<size_t, std::optional<StringIndex>>;

uint64_t Join(uint32_t high, uint32_t low) {
  return uint64_t{high} << 32 | low;
}
uint32_t High(uint64_t word) { return static_cast<uint32_t>(word >> 32); }
uint32_t Low(uint64_t word) { return static_cast<uint32_t>(word); }
uint64_t Bits(int64_t value) { return static_cast<uint64_t>(value); }
int64_t Signed(uint64_t word) { return static_cast<int64_t>(word); }

// Only 2^14 of the largest terms reach 2^127. Such a sum stays out of range.
void Accumulate(Wide& sum, Wide term) {
  constexpr auto kLost = static_cast<Wide>(__uint128_t{1} << 127);
  if (sum == kLost || __builtin_add_overflow(sum, term, &sum)) sum = kLost;
}

bool AllZero(const std::vector<int64_t>& values) {
  return std::all_of(values.begin(), values.end(),
                     [](int64_t value) { return value == 0; });
}

}  // namespace

class Merger::State {
 public:
  explicit State(Rules rules) : rules_(rules) { label_sets_.Intern({}); }

  std::optional<Error> Add(std::string_view name, const Profile& profile) {
    if (auto error = CheckConsistent(profile)) return error;
    if (auto error = header_.CheckFilter(profile)) return error;
    strings_.BeginInput(profile.strings);
    if (auto error = types_.Add(name, profile)) return error;
    header_.Add(profile);
    ForgetDroppedColumns();
    imported_functions_.assign(profile.functions.size(), kUnseen);
    imported_locations_.assign(profile.locations.size(), kUnseen);
    for (const Sample& sample : profile.samples) {
      if (!AllZero(sample.values)) AddSample(profile, sample);
    }
    return std::nullopt;
  }

  std::optional<Error> Build(Profile& result) const {
    if (rules_ == Rules::kStrict && DurationOverflows()) {
      return FileError(ErrorKind::kOverflow,
                       "the sum of the durations overflows 64 bits");
    }
    Profile merged = header_.fields();
    std::vector<MergedTypes::Term> kept;
    if (auto error = types_.Build(merged, kept)) return error;
    merged.duration_nanos = Clamp(header_.duration());
    for (StringIndex i = 1; i < strings_.size(); ++i) {
      merged.strings.emplace_back(strings_[i]);
    }
    ExportFunctions(merged);
    ExportLocations(merged);
    if (auto error = ExportSamples(kept, merged)) return error;
    Canonicalize(merged, header_.MainMapping());
    result = std::move(merged);
    return std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> Notes() const {
    std::vector<std::string> notes = types_.Notes();
    if (DurationOverflows())
      notes.emplace_back("capped the duration, whose sum overflows 64 bits");
    return notes;
  }

 private:
  [[nodiscard]] bool DurationOverflows() const {
    return Clamp(header_.duration()) != header_.duration();
  }

  // Otherwise an input with many types would widen every later one's samples.
  void ForgetDroppedColumns() {
    const std::vector<MergedTypes::Term>& terms = types_.terms();
    if (columns_.empty()) {
      columns_.resize(terms.size());
      std::iota(columns_.begin(), columns_.end(), 0);
    }
    const auto dropped = [&](size_t column) {
      return terms[column].factor == 0;
    };
    if (std::none_of(columns_.begin(), columns_.end(), dropped)) return;
    size_t kept = 0;
    for (size_t i = 0; i < sums_.size(); ++i) {
      if (!dropped(columns_[i % columns_.size()])) sums_[kept++] = sums_[i];
    }
    sums_.resize(kept);
    std::erase_if(columns_, dropped);
  }

  Index ImportFunction(const Profile& profile, Index index) {
    Index& imported = imported_functions_[index];
    if (imported != kUnseen) return imported;
    const Function& function = profile.functions[index];
    const Row row = {Join(strings_.Import(function.name),
                          strings_.Import(function.system_name)),
                     strings_.Import(function.file), Bits(function.start_line)};
    imported = functions_.Intern({&row, 1});
    return imported;
  }

  void ExportFunctions(Profile& merged) const {
    merged.functions.reserve(functions_.size());
    for (Index i = 0; i < functions_.size(); ++i) {
      const auto [names, file, start_line] = functions_[i].front();
      merged.functions.push_back(
          {High(names), Low(names), Low(file), Signed(start_line)});
    }
  }

  Index ImportLocation(const Profile& profile, const Location& location) {
    uint64_t mapping_id = 0;
    uint64_t address = location.address;
    if (location.mapping) {
      mapping_id = header_.MappingOf(*location.mapping) + 1;
      address -= profile.mappings[*location.mapping].start;
    }
    rows_.assign(1, {mapping_id, address, location.is_folded ? 1U : 0U});
    for (const Line& line : location.lines) {
      rows_.push_back({ImportFunction(profile, line.function), Bits(line.line),
                       Bits(line.column)});
    }
    return locations_.Intern(rows_);
  }

  void ExportLocations(Profile& merged) const {
    merged.locations.resize(locations_.size());
    for (Index i = 0; i < locations_.size(); ++i) {
      Location& location = merged.locations[i];
      const auto [mapping_id, address, is_folded] = locations_[i].front();
      location.address = address;
      location.is_folded = is_folded != 0;
      if (mapping_id != 0) {
        location.mapping = Low(mapping_id - 1);
        location.address += merged.mappings[mapping_id - 1].start;
      }
      for (const auto& [function, line, column] : locations_[i].subspan(1)) {
        location.lines.push_back({Low(function), Signed(line), Signed(column)});
      }
    }
  }

  Index ImportLabels(const std::vector<Label>& labels) {
    if (labels.empty()) return 0;
    labels_.clear();
    for (const Label& label : labels) {
      Label imported = {strings_.Import(label.key), strings_.Import(label.text),
                        label.number, strings_.Import(label.unit)};
      if (rules_ == Rules::kLenient) {
        // pprof looks at a number only if there is no text.
        if (imported.text != 0) imported = {imported.key, imported.text};
        if (imported == Label{imported.key}) continue;
      }
      labels_.push_back(imported);
    }
    SortLabels(labels_);
    rows_.clear();
    for (const Label& label : labels_) {
      rows_.push_back(
          {Join(label.key, label.text), Bits(label.number), label.unit});
    }
    return label_sets_.Intern(rows_);
  }

  // A sample's key is its Locations, and then its set of labels.
  void AddSample(const Profile& profile, const Sample& sample) {
    key_.resize(sample.locations.size() + 1);
    auto out = key_.begin();
    for (const Index index : sample.locations) {
      Index& imported = imported_locations_[index];
      if (imported == kUnseen) {
        imported = ImportLocation(profile, profile.locations[index]);
      }
      *out++ = imported;
    }
    *out = ImportLabels(sample.labels);

    const size_t first = samples_.Intern(key_) * columns_.size();
    if (first == sums_.size()) sums_.resize(first + columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      const MergedTypes::Term& term = types_.terms()[columns_[i]];
      Accumulate(sums_[first + i],
                 Wide{sample.values[term.position]} * term.factor);
    }
  }

  std::optional<Error> ExportSamples(std::vector<MergedTypes::Term>& kept,
                                     Profile& merged) const {
    const size_t width = columns_.size();
    for (MergedTypes::Term& term : kept) {
      term.position =
          std::lower_bound(columns_.begin(), columns_.end(), term.position) -
          columns_.begin();
    }
    merged.samples.reserve(samples_.size());
    std::set<Overflow> overflows;
    for (Index i = 0; i < samples_.size(); ++i) {
      const std::span<const Index> key = samples_[i];
      Sample sample;
      sample.locations.assign(key.begin(), key.end() - 1);
      for (const auto& [strings, number, unit] : label_sets_[key.back()]) {
        sample.labels.push_back(
            {High(strings), Low(strings), Signed(number), Low(unit)});
      }
      sample.values.resize(kept.size());
      for (size_t type = 0; type < kept.size(); ++type) {
        const Wide sum =
            sums_[i * width + kept[type].position] / kept[type].factor;
        sample.values[type] = Clamp(sum);
        if (sample.values[type] != sum)
          overflows.insert({type, LeafName(merged, sample)});
      }
      if (!AllZero(sample.values)) merged.samples.push_back(std::move(sample));
    }
    if (overflows.empty()) return std::nullopt;
    return Describe(merged, overflows);
  }

  static std::optional<StringIndex> LeafName(const Profile& merged,
                                             const Sample& sample) {
    if (sample.locations.empty()) return std::nullopt;
    const Location& location = merged.locations[sample.locations.front()];
    if (location.lines.empty()) return std::nullopt;
    return merged.functions[location.lines.front().function].name;
  }

  // Names the least, so that the error does not depend on the inputs' order.
  [[nodiscard]] Error Describe(const Profile& merged,
                               const std::set<Overflow>& overflows) const {
    const size_t type = overflows.begin()->first;
    std::optional<std::string_view> leaf;
    for (const auto& [its_type, name] : overflows) {
      if (its_type == type && name && (!leaf || strings_[*name] < *leaf))
        leaf = strings_[*name];
    }
    return FileError(
        ErrorKind::kOverflow,
        Concat({"the sum of ", types_.Name({&merged.sample_types[type], 1}),
                " overflows 64 bits for a stack whose leaf is in ",
                leaf.value_or("no named function")}));
  }

  Rules rules_;
  StringPool strings_;
  MergedTypes types_{strings_, rules_};
  MergedHeader header_{strings_, rules_};
  support::Interner<Row> functions_;
  support::Interner<Row> locations_;  // Addresses are relative to the mapping.
  support::Interner<Row> label_sets_;
  support::Interner<Index> samples_;
  std::vector<size_t> columns_;  // Those that no input has dropped.
  std::vector<Wide> sums_;       // For each sample, one for each of those.

  // From the current input's indexes to those above.
  std::vector<Index> imported_functions_;
  std::vector<Index> imported_locations_;

  // Scratch space.
  std::vector<Row> rows_;
  std::vector<Label> labels_;
  std::vector<Index> key_;
};

Merger::Merger() : Merger(Rules::kStrict) {}
Merger::Merger(Rules rules) : state_(std::make_unique<State>(rules)) {}
Merger::Merger(Merger&& other) noexcept = default;
Merger& Merger::operator=(Merger&& other) noexcept = default;
Merger::~Merger() = default;

std::optional<Error> Merger::Add(const Profile& profile,
                                 std::string_view name) {
  return state_->Add(name, profile);
}

std::vector<std::string> Merger::Notes() const { return state_->Notes(); }

std::optional<Error> Merger::Build(Profile& merged) const {
  return state_->Build(merged);
}

std::optional<Error> Normalize(Profile& profile) {
  Merger merger;
  if (auto error = merger.Add(profile)) return error;
  return merger.Build(profile);
}

}  // namespace plumbline::pprof
