#include "decoders/pprof/outline.h"

#include <string>

#include "decoders/pprof/errors.h"

namespace plumbline::pprof {
namespace {

// The field begins at `start`.
void Collect(const FieldCursor& in, const char* start, Outline& outline) {
  if (in.number() < outline.records.size()) {
    static_cast<void>(in.Bytes());  // Throws for another wire type.
    outline.records[in.number()].Add(in, start);
    ++outline.record_count;
  } else if (in.number() == field::kPeriodType) {
    outline.period_type = Integers(in.Bytes(), outline.period_type);
  } else if (in.number() == field::kComment) {
    in.ForEachInteger([](uint64_t) {});  // Throws if it is damaged.
    outline.comments.Add(in, start);
  } else if (in.number() < outline.integers.size()) {
    outline.integers[in.number()] = in.Integer();
  }
}

// Names the field that begins `rest` and could not be read, by its first byte.
std::string NameField(std::string_view rest, const Outline& outline) {
  static constexpr std::array kNames = {"sample_type", "sample",   "mapping",
                                        "location",    "function", "string"};
  const size_t number = static_cast<uint8_t>(rest.front()) >> 3;
  if (number == 0 || number > kNames.size()) return "the field";
  return Concat(
      {kNames[number - 1], " ", Decimal(outline.records[number].count())});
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
    for (FieldCursor in(plain); in.Next();) {
      // pprof knows joined profiles by the same sign.
      if (in.number() == field::kTimeNanos &&
          outline.integers[field::kTimeNanos] != 0) {
        return fault(ErrorKind::kConcatenated,
                     "a second profile begins; profiles must be merged, not "
                     "concatenated");
      }
      Collect(in, plain.data() + start, outline);
      if (outline.record_count > max_records)
        return TooMany(max_records, "records");
      start = static_cast<size_t>(in.position() - plain.data());
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return fault(ErrorKind::kTruncated,
                 "it is cut short, or this is not a pprof profile");
  } catch (const protozero::exception& bad) {
    return fault(
        ErrorKind::kBadEncoding,
        Concat({Reason(bad), "; the file is damaged, or not a pprof profile"}));
  }
  const Repeated& strings = outline.records[field::kStringTable];
  if (strings.count() == 0) {
    return FileError(ErrorKind::kBadStringTable,
                     "there is no string table: the file is cut short, or not "
                     "a pprof profile");
  }
  std::string_view first;
  strings.ForEach([&](const FieldCursor& in) {
    first = in.Bytes();
    return false;
  });
  if (!first.empty()) {
    return FileError(ErrorKind::kBadStringTable,
                     "string 0: it must be the empty string");
  }
  return std::nullopt;
}

}  // namespace plumbline::pprof
