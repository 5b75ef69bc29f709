#include "decoders/pprof/outline.h"

#include <array>
#include <cstddef>
#include <string>

#include "decoders/pprof/errors.h"

namespace plumbline::pprof {
namespace {

void Collect(const FieldCursor& field, Outline& outline) {
  switch (field.Number<ProfileField>()) {
    case ProfileField::kSampleType:
      return outline.sample_types.push_back(field.Bytes());
    case ProfileField::kSample:
      return outline.samples.push_back(field.Bytes());
    case ProfileField::kMapping:
      return outline.mappings.push_back(field.Bytes());
    case ProfileField::kLocation:
      return outline.locations.push_back(field.Bytes());
    case ProfileField::kFunction:
      return outline.functions.push_back(field.Bytes());
    case ProfileField::kStringTable:
      return outline.strings.push_back(field.Bytes());
    case ProfileField::kPeriodType:
      return outline.period_type.Parse(field.Bytes());
    case ProfileField::kComment:
      return field.ForEachInteger(
          [&](uint64_t index) { outline.comments.push_back(index); });
    case ProfileField::kDropFrames:
      outline.drop_frames = field.Integer();
      return;
    case ProfileField::kKeepFrames:
      outline.keep_frames = field.Integer();
      return;
    case ProfileField::kTimeNanos:
      outline.time_nanos = field.Integer();
      return;
    case ProfileField::kDurationNanos:
      outline.duration_nanos = field.Integer();
      return;
    case ProfileField::kPeriod:
      outline.period = field.Integer();
      return;
    case ProfileField::kDefaultSampleType:
      outline.default_sample_type = field.Integer();
      return;
    case ProfileField::kDocUrl:
      outline.doc_url = field.Integer();
      return;
  }
}

// Names the field that begins `rest` and could not be read, by its first byte.
std::string NameField(std::string_view rest, const Outline& outline) {
  static constexpr std::array kNames = {"sample_type", "sample",   "mapping",
                                        "location",    "function", "string"};
  const std::array counts = {
      outline.sample_types.size(), outline.samples.size(),
      outline.mappings.size(),     outline.locations.size(),
      outline.functions.size(),    outline.strings.size()};
  const size_t number = static_cast<uint8_t>(rest.front()) >> 3;
  if (number == 0 || number > kNames.size()) return "the field";
  return Concat({kNames[number - 1], " ", Decimal(counts[number - 1])});
}

}  // namespace

std::optional<Error> ReadOutline(std::string_view plain, Outline& outline) {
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
      Collect(field, outline);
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
  if (outline.strings.empty()) {
    return FileError(ErrorKind::kBadStringTable,
                     "there is no string table: the file is cut short, or not "
                     "a pprof profile");
  }
  if (!outline.strings.front().empty()) {
    return FileError(ErrorKind::kBadStringTable,
                     "string 0: it must be the empty string");
  }
  return std::nullopt;
}

}  // namespace plumbline::pprof
