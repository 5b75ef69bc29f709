#include "decoders/pprof/outline.h"

#include <array>
#include <string>

#include "decoders/pprof/errors.h"

namespace plumbline::pprof {
namespace {

// The field begins at `start`.
void Collect(const FieldCursor& field, const char* start, Outline& outline) {
  const auto add_record = [&](Repeated& all) {
    static_cast<void>(field.Bytes());  // Throws for another wire type.
    all.Add(field, start);
    ++outline.records;
  };
  const auto set = [&](uint64_t& value) { value = field.Integer(); };
  switch (field.Number<ProfileField>()) {
    case ProfileField::kSampleType:
      return add_record(outline.sample_types);
    case ProfileField::kSample:
      return add_record(outline.samples);
    case ProfileField::kMapping:
      return add_record(outline.mappings);
    case ProfileField::kLocation:
      return add_record(outline.locations);
    case ProfileField::kFunction:
      return add_record(outline.functions);
    case ProfileField::kStringTable:
      return add_record(outline.strings);
    case ProfileField::kPeriodType:
      return outline.period_type.Parse(field.Bytes());
    case ProfileField::kComment:
      field.ForEachInteger([](uint64_t) {});  // Throws if it is damaged.
      return outline.comments.Add(field, start);
    case ProfileField::kDropFrames:
      return set(outline.drop_frames);
    case ProfileField::kKeepFrames:
      return set(outline.keep_frames);
    case ProfileField::kTimeNanos:
      return set(outline.time_nanos);
    case ProfileField::kDurationNanos:
      return set(outline.duration_nanos);
    case ProfileField::kPeriod:
      return set(outline.period);
    case ProfileField::kDefaultSampleType:
      return set(outline.default_sample_type);
    case ProfileField::kDocUrl:
      return set(outline.doc_url);
  }
}

// Names the field that begins `rest` and could not be read, by its first byte.
std::string NameField(std::string_view rest, const Outline& outline) {
  static constexpr std::array kNames = {"sample_type", "sample",   "mapping",
                                        "location",    "function", "string"};
  const std::array counts = {
      outline.sample_types.count(), outline.samples.count(),
      outline.mappings.count(),     outline.locations.count(),
      outline.functions.count(),    outline.strings.count()};
  const size_t number = static_cast<uint8_t>(rest.front()) >> 3;
  if (number == 0 || number > kNames.size()) return "the field";
  return Concat({kNames[number - 1], " ", Decimal(counts[number - 1])});
}

}  // namespace

std::optional<Error> ReadOutline(std::string_view plain, uint64_t max_records,
                                 Outline& outline) {
  size_t start = 0;
  const auto fault = [&](ErrorKind kind, std::string_view reason) {
    return FileError(kind, Concat({NameField(plain.substr(start), outline),
                                   " at byte ", Decimal(start), ": ", reason}));
  };
  try {
    for (FieldCursor field(plain); field.Next();) {
      // pprof knows joined profiles by the same sign.
      if (field.Number<ProfileField>() == ProfileField::kTimeNanos &&
          outline.time_nanos != 0) {
        return fault(ErrorKind::kConcatenated,
                     "a second profile begins; profiles must be merged, not "
                     "concatenated");
      }
      Collect(field, plain.data() + start, outline);
      if (outline.records > max_records) return TooMany(max_records, "records");
      start = static_cast<size_t>(field.position() - plain.data());
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return fault(ErrorKind::kTruncated,
                 "it is cut short, or this is not a pprof profile");
  } catch (const protozero::exception& bad) {
    return fault(
        ErrorKind::kBadEncoding,
        Concat({Reason(bad), "; the file is damaged, or not a pprof profile"}));
  }
  if (outline.strings.count() == 0) {
    return FileError(ErrorKind::kBadStringTable,
                     "there is no string table: the file is cut short, or not "
                     "a pprof profile");
  }
  std::string_view first;
  outline.strings.ForEach([&](const FieldCursor& field) {
    first = field.Bytes();
    return false;
  });
  if (!first.empty()) {
    return FileError(ErrorKind::kBadStringTable,
                     "string 0: it must be the empty string");
  }
  return std::nullopt;
}

}  // namespace plumbline::pprof
