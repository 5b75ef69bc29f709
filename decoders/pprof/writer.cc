#include <array>
#include <cstddef>
#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <protozero/varint.hpp>
#include <utility>

#include "decoders/pprof/fields.h"
#include "decoders/pprof/gzip.h"
#include "decoders/pprof/references.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {
namespace {

// One message, in a buffer that the next reuses. protozero's nested writers
// would drop an empty message, such as a label with no field set. As in proto3,
// a field that is 0 is left out.
class Message {
 public:
  void Put(uint32_t number, uint64_t value) {
    if (value != 0) writer_.add_uint64(number, value);
  }

  template <typename Integer>
  void PutPacked(uint32_t number, const std::vector<Integer>& values,
                 uint64_t addend = 0) {
    if (values.empty()) return;
    packed_.resize(values.size() * protozero::max_varint_length);
    char* end = packed_.data();
    for (const Integer value : values) {
      end += protozero::add_varint_to_buffer(
          end, static_cast<uint64_t>(value) + addend);
    }
    PutBytes(number, {packed_.data(), end});
  }

  void PutBytes(uint32_t number, std::string_view bytes) {
    writer_.add_bytes(number, bytes.data(), bytes.size());
  }

  /// A message of integers, which are numbered from 1.
  void PutIntegers(uint32_t number, auto... values) {
    static_assert(sizeof...(values) < 16, "each key must take one byte");
    std::array<char, sizeof...(values) * (1 + protozero::max_varint_length)>
        all;
    char* end = all.data();
    int key = 0;
    for (const uint64_t value : {static_cast<uint64_t>(values)...}) {
      key += 8;
      if (value == 0) continue;
      *end++ = static_cast<char>(key);
      end += protozero::add_varint_to_buffer(end, value);
    }
    PutBytes(number, {all.data(), end});
  }

  /// Moves `inner` into this message, and leaves it empty.
  void Take(uint32_t number, Message& inner) {
    PutBytes(number, inner.bytes());
    inner.bytes().clear();
  }

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
  std::string packed_;
  protozero::pbf_writer writer_{bytes_};
};

uint64_t IdOf(size_t index) { return uint64_t{index} + 1; }

void PutHeader(const Profile& profile, Message& out) {
  for (const auto [type, unit] : profile.sample_types)
    out.PutIntegers(field::kSampleType, type, unit);
  out.Put(field::kDropFrames, profile.drop_frames);
  out.Put(field::kKeepFrames, profile.keep_frames);
  out.Put(field::kTimeNanos, profile.time_nanos);
  out.Put(field::kDurationNanos, profile.duration_nanos);
  if (const auto [type, unit] = profile.period_type; type != 0 || unit != 0)
    out.PutIntegers(field::kPeriodType, type, unit);
  out.Put(field::kPeriod, profile.period);
  out.PutPacked(field::kComment, profile.comments);
  out.Put(field::kDefaultSampleType, profile.default_sample_type);
  out.Put(field::kDocUrl, profile.doc_url);
}

void PutRecords(const Profile& profile, Message& out) {
  Message record;
  for (const Sample& sample : profile.samples) {
    record.PutPacked(field::kLocationId, sample.locations, IdOf(0));
    record.PutPacked(field::kValue, sample.values);
    for (const auto& [key, text, number, unit] : sample.labels)
      record.PutIntegers(field::kLabel, key, text, number, unit);
    out.Take(field::kSample, record);
  }
  for (size_t i = 0; i < profile.mappings.size(); ++i) {
    const Mapping& each = profile.mappings[i];
    out.PutIntegers(field::kMapping, IdOf(i), each.start, each.limit,
                    each.offset, each.file, each.build_id, each.has_functions,
                    each.has_filenames, each.has_line_numbers,
                    each.has_inline_frames);
  }
  for (size_t i = 0; i < profile.locations.size(); ++i) {
    const Location& location = profile.locations[i];
    record.Put(field::kId, IdOf(i));
    if (location.mapping)
      record.Put(field::kMappingId, IdOf(*location.mapping));
    record.Put(field::kAddress, location.address);
    for (const auto& [function, line, column] : location.lines)
      record.PutIntegers(field::kLine, IdOf(function), line, column);
    record.Put(field::kIsFolded, location.is_folded ? 1 : 0);
    out.Take(field::kLocation, record);
  }
  for (size_t i = 0; i < profile.functions.size(); ++i) {
    const auto& [name, system_name, file, start_line] = profile.functions[i];
    out.PutIntegers(field::kFunction, IdOf(i), name, system_name, file,
                    start_line);
  }
}

}  // namespace

std::optional<Error> Write(const Profile& profile, std::string& bytes,
                           Compression compression) {
  if (auto error = CheckConsistent(profile)) return error;
  Message out;
  PutHeader(profile, out);
  PutRecords(profile, out);
  // Last, so that a plain file cut between two records lacks a string it uses.
  for (const std::string& text : profile.strings)
    out.PutBytes(field::kStringTable, text);
  bytes = compression == Compression::kGzip ? Gzip(out.bytes())
                                            : std::move(out.bytes());
  return std::nullopt;
}

}  // namespace plumbline::pprof
