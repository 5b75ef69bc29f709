#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <utility>

#include "decoders/pprof/errors.h"
#include "decoders/pprof/fields.h"
#include "decoders/pprof/gzip.h"
#include "decoders/pprof/outline.h"
#include "decoders/pprof/wire.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {
namespace {

int64_t AsSigned(uint64_t value) { return static_cast<int64_t>(value); }

const Repeated& RecordsOf(const Outline& outline, Record record) {
  static_assert(static_cast<int>(Record::kFunction) == field::kFunction);
  return outline.records[static_cast<size_t>(record)];
}

// Maps the ids of one sort of record to positions. Writers mostly count from 1,
// but any 64-bit id is allowed.
class IdTable {
 public:
  static constexpr Index kAbsent = UINT32_MAX;

  IdTable(Record record, const Outline& outline, size_t file_size)
      : record_(record),
        small_(std::min(RecordsOf(outline, record).count(),
                        file_size / kLeastSize) +
                   1,
               kAbsent) {}

  [[nodiscard]] Record record() const { return record_; }

  Index& operator[](uint64_t id) {
    return id < small_.size() ? small_[id]
                              : large_.try_emplace(id, kAbsent).first->second;
  }

  [[nodiscard]] Index Find(uint64_t id) const {
    return id < small_.size() ? small_[id] : FindLarge(id);
  }

 private:
  static constexpr size_t kLeastSize = 4;  // Of a record that has an id.

  // Out of line, so that the usual case is inlined.
  [[nodiscard, gnu::noinline]] Index FindLarge(uint64_t id) const {
    const auto found = large_.find(id);
    return found == large_.end() ? kAbsent : found->second;
  }

  Record record_;
  std::vector<Index> small_;
  std::map<uint64_t, Index> large_;  // A tree: no choice of ids makes it slow.
};

// The capacity for a table of `count` records, once `read` of them have proved
// sound. It grows in steps that end at the exact size.
size_t Room(size_t read, size_t count) {
  constexpr size_t kStep = 16;
  while (count / kStep > std::max<size_t>(read, 1024)) count /= kStep;
  return count;
}

// Decodes the records of an outline, each after those that it refers to.
class RecordReader {
 public:
  RecordReader(std::string_view plain, const Outline& outline,
               size_t max_faults, const Limits& limits, Inspection& result)
      : plain_(plain),
        outline_(outline),
        strings_(outline.records[field::kStringTable]),
        ignores_mapping_ids_(limits.rules == Rules::kLenient &&
                             outline.records[field::kMapping].count() == 0),
        max_faults_(max_faults),
        max_parts_(limits.max_parts()),
        result_(result),
        mapping_ids_(Record::kMapping, outline, plain.size()),
        function_ids_(Record::kFunction, outline, plain.size()),
        location_ids_(Record::kLocation, outline, plain.size()) {}

  void Run() {
    Profile& profile = result_.profile;
    ReadHeader(profile);
    try {
      ReadAll(Record::kSampleType, profile.sample_types);
      ReadAll(Record::kMapping, profile.mappings);
      ReadAll(Record::kFunction, profile.functions);
      ReadAll(Record::kLocation, profile.locations);
      ReadAll(Record::kSample, profile.samples);
    } catch (const TooManyParts&) {
      result_.faults = {TooMany(max_parts_, "values, labels and Lines")};
      return;
    } catch (const protozero::end_of_buffer_exception&) {
      Report(ErrorKind::kTruncated, "it ends inside a field");
    } catch (const protozero::exception& bad) {
      Report(ErrorKind::kBadEncoding, Reason(bad));
    }
    // Read() gives no profile with a fault, so it needs no strings for one.
    if (max_faults_ > 1 || !Full()) ReadStrings(profile.strings);
  }

 private:
  struct TooManyParts : std::exception {};

  void CountPart() {
    if (++parts_ > max_parts_) throw TooManyParts();
  }

  [[nodiscard]] bool Full() const {
    return result_.faults.size() == max_faults_;
  }

  void Report(ErrorKind kind, std::string_view reason) {
    if (Full()) return;
    std::string place = Name(record_);
    if (record_ != Record::kProfile) {
      place += Concat({" ", Decimal(index_)});
      if (id_ != 0) place += Concat({" (id ", Decimal(id_), ")"});
      place += Concat({" at byte ", Decimal(byte_)});
    }
    result_.faults.push_back(
        {kind, record_, index_, Concat({place, ": ", reason})});
  }

  StringIndex String(uint64_t index, const char* what) {
    if (index < strings_.count()) return static_cast<StringIndex>(index);
    ReportBadString(index, what);
    return 0;
  }

  [[gnu::noinline]] void ReportBadString(uint64_t index, const char* what) {
    if (Full()) return;
    Report(
        ErrorKind::kBadStringIndex,
        Concat({what, " is string ", std::to_string(AsSigned(index)),
                ", but the last string is ", Decimal(strings_.count() - 1)}));
  }

  void Define(IdTable& table, uint64_t id) {
    id_ = id;
    if (id == 0) return Report(ErrorKind::kZeroId, "its id is 0 or missing");
    Index& position = table[id];
    if (position != IdTable::kAbsent) {
      return Report(
          ErrorKind::kDuplicateId,
          Concat({Name(record_), " ", Decimal(position), " has the same id"}));
    }
    position = static_cast<Index>(index_);
  }

  std::optional<Index> Resolve(IdTable& table, uint64_t id) {
    const Index position = table.Find(id);
    if (position != IdTable::kAbsent) return position;
    ReportDangling(table.record(), id);
    return std::nullopt;
  }

  [[gnu::noinline]] void ReportDangling(Record target, uint64_t id) {
    if (Full()) return;
    Report(ErrorKind::kDanglingId,
           Concat({"it refers to ", Name(target), " id ", Decimal(id),
                   ", which is not in the profile"}));
  }

  ValueType ToValueType(std::array<uint64_t, 2> message) {
    return {String(message[0], "a type"), String(message[1], "a unit")};
  }

  void ReadHeader(Profile& profile) {
    const auto& in = outline_.integers;
    profile.period_type = ToValueType(outline_.period_type);
    profile.period = AsSigned(in[field::kPeriod]);
    profile.time_nanos = AsSigned(in[field::kTimeNanos]);
    profile.duration_nanos = AsSigned(in[field::kDurationNanos]);
    profile.drop_frames = String(in[field::kDropFrames], "drop_frames");
    profile.keep_frames = String(in[field::kKeepFrames], "keep_frames");
    profile.default_sample_type =
        String(in[field::kDefaultSampleType], "default_sample_type");
    profile.doc_url = String(in[field::kDocUrl], "doc_url");
    profile.comments.clear();
    outline_.comments.ForEach([&](const FieldCursor& comments) {
      comments.ForEachInteger([&](uint64_t comment) {
        if (!Full()) profile.comments.push_back(String(comment, "a comment"));
      });
      return true;
    });
  }

  void ReadStrings(std::vector<std::string>& strings) const {
    strings.resize(strings_.count());
    auto next = strings.begin();
    strings_.ForEach([&](const FieldCursor& in) {
      *next++ = in.Bytes();
      return true;
    });
  }

  template <typename T>
  void ReadAll(Record record, std::vector<T>& table) {
    const Repeated& records = RecordsOf(outline_, record);
    record_ = record;
    index_ = 0;
    records.ForEach([&](const FieldCursor& in) {
      if (Full()) return false;
      id_ = 0;
      byte_ = static_cast<size_t>(in.Bytes().data() - plain_.data());
      if (index_ == table.capacity())
        table.reserve(Room(index_, records.count()));
      // An old record is written over, which saves allocating its vectors.
      if (index_ == table.size()) table.emplace_back();
      Decode(in.Bytes(), table[index_]);
      ++index_;
      return true;
    });
    table.resize(index_);
  }

  void Decode(std::string_view bytes, ValueType& type) {
    type = ToValueType(Integers<2>(bytes));
  }

  void Decode(std::string_view bytes, Mapping& mapping) {
    const auto [id, start, limit, offset, file, build_id, functions, filenames,
                line_numbers, inline_frames] = Integers<10>(bytes);
    Define(mapping_ids_, id);
    mapping = {start,
               limit,
               offset,
               String(file, "its file name"),
               String(build_id, "its build id"),
               functions != 0,
               filenames != 0,
               line_numbers != 0,
               inline_frames != 0};
  }

  void Decode(std::string_view bytes, Function& function) {
    const auto [id, name, system_name, file, start_line] = Integers<5>(bytes);
    Define(function_ids_, id);
    function = {String(name, "its name"),
                String(system_name, "its system name"),
                String(file, "its file name"), AsSigned(start_line)};
  }

  void Decode(std::string_view bytes, Location& location) {
    uint64_t id = 0;
    uint64_t mapping_id = 0;
    lines_.clear();
    location.mapping.reset();
    location.address = 0;
    location.is_folded = false;
    location.lines.clear();
    for (FieldCursor in(bytes); in.Next();) {
      switch (in.number()) {
        case field::kId:
          id = in.Integer();
          break;
        case field::kMappingId:
          mapping_id = in.Integer();
          break;
        case field::kAddress:
          location.address = in.Integer();
          break;
        case field::kLine:
          CountPart();
          lines_.push_back(Integers<3>(in.Bytes()));
          break;
        case field::kIsFolded:
          location.is_folded = in.Integer() != 0;
          break;
      }
    }
    Define(location_ids_, id);
    result_.location_ids.push_back(id);
    if (mapping_id != 0 && !ignores_mapping_ids_)
      location.mapping = Resolve(mapping_ids_, mapping_id);
    location.lines.reserve(lines_.size());
    for (const auto& [function, line, column] : lines_) {
      if (auto found = Resolve(function_ids_, function))
        location.lines.push_back({*found, AsSigned(line), AsSigned(column)});
    }
  }

  Label DecodeLabel(std::string_view bytes) {
    const auto [key, text, number, unit] = Integers<4>(bytes);
    return {String(key, "a label's key"), String(text, "a label's value"),
            AsSigned(number), String(unit, "a label's unit")};
  }

  void Decode(std::string_view bytes, Sample& sample) {
    stack_.clear();
    values_.clear();
    labels_.clear();
    for (FieldCursor in(bytes); in.Next();) {
      switch (in.number()) {
        case field::kLocationId:
          in.ForEachInteger([&](uint64_t id) {
            if (auto found = Resolve(location_ids_, id)) {
              stack_.push_back(*found);
            }
          });
          break;
        case field::kValue:
          in.ForEachInteger([&](uint64_t value) {
            CountPart();
            values_.push_back(AsSigned(value));
          });
          break;
        case field::kLabel:
          CountPart();
          labels_.push_back(DecodeLabel(in.Bytes()));
          break;
      }
    }
    sample.locations = stack_;
    sample.labels = labels_;
    sample.values = values_;
    const size_t types = outline_.records[field::kSampleType].count();
    if (types == 0 || values_.size() != types) {
      Report(ErrorKind::kValueCount,
             Concat({"it has ", Decimal(values_.size()),
                     " value(s), and the profile has ", Decimal(types),
                     " sample type(s)"}));
    }
  }

  std::string_view plain_;
  const Outline& outline_;
  const Repeated& strings_;
  bool ignores_mapping_ids_;
  size_t max_faults_;
  uint64_t max_parts_;
  uint64_t parts_ = 0;
  Inspection& result_;
  IdTable mapping_ids_;
  IdTable function_ids_;
  IdTable location_ids_;

  // The record being read.
  Record record_ = Record::kProfile;
  size_t index_ = 0;
  size_t byte_ = 0;
  uint64_t id_ = 0;

  // Reused, so that each vector of a record is allocated once, at its size.
  std::vector<std::array<uint64_t, 3>> lines_;
  std::vector<Index> stack_;
  std::vector<Label> labels_;
  std::vector<int64_t> values_;
};

Error NotAProfile(std::string_view other_format) {
  return FileError(ErrorKind::kNotAProfile,
                   Concat({"not a pprof profile: it is ", other_format}));
}

std::optional<Error> Unwrap(std::string_view& bytes, const Limits& limits,
                            std::string& storage) {
  const uint64_t max_size = std::min(limits.max_size, Limits::kLargestMaxSize);
  if (IsGzip(bytes)) {
    if (auto error = Gunzip(bytes, max_size, storage)) return error;
    bytes = storage;
    if (IsGzip(bytes)) return NotAProfile(DescribeOtherFormat(bytes));
  }
  if (bytes.size() > max_size) return TooLarge(max_size);
  return std::nullopt;
}

// `storage` is a profile that is no longer needed.
Inspection ReadUpTo(size_t max_faults, std::string_view bytes,
                    const Limits& limits, Profile storage) {
  Inspection result;
  result.profile = std::move(storage);
  std::string plain;
  Outline outline;
  if (auto wrapping = Unwrap(bytes, limits, plain)) {
    result.faults.push_back(std::move(*wrapping));
  } else if (auto error = ReadOutline(bytes, limits.max_records, outline)) {
    const std::string_view other = DescribeOtherFormat(bytes);
    result.faults.push_back(other.empty() ? std::move(*error)
                                          : NotAProfile(other));
  } else {
    RecordReader(bytes, outline, max_faults, limits, result).Run();
  }
  return result;
}

}  // namespace

std::optional<Error> Decompress(std::string& bytes, const Limits& limits) {
  std::string_view view = bytes;
  std::string plain;
  if (auto error = Unwrap(view, limits, plain)) return error;
  if (IsGzip(bytes)) bytes = std::move(plain);
  return std::nullopt;
}

Inspection Inspect(std::string_view bytes, const Limits& limits) {
  return ReadUpTo(Inspection::kMaxFaults, bytes, limits, {});
}

std::optional<Error> Read(std::string_view bytes, Profile& profile,
                          const Limits& limits) {
  Inspection result = ReadUpTo(1, bytes, limits, std::exchange(profile, {}));
  if (!result.faults.empty()) return std::move(result.faults.front());
  profile = std::move(result.profile);
  return std::nullopt;
}

}  // namespace plumbline::pprof
