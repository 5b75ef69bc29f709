#include <cstddef>
#include <cstdint>
#include <protozero/pbf_builder.hpp>
#include <protozero/varint.hpp>
#include <utility>

#include "decoders/pprof/fields.h"
#include "decoders/pprof/gzip.h"
#include "decoders/pprof/references.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {
namespace {

// One message, in a buffer that the next of its sort reuses. protozero's nested
// writers would drop an empty message, such as a label with no field set.
template <typename Field>
class Message {
 public:
  /// Leaves out a 0, as proto3 does.
  template <typename Integer>
  void Put(Field field, Integer value) {
    if (value != Integer{}) {
      builder_.add_uint64(field, static_cast<uint64_t>(value));
    }
  }

  template <typename Integer>
  void PutPacked(Field field, const std::vector<Integer>& values,
                 uint64_t addend = 0) {
    if (values.empty()) return;
    packed_.resize(values.size() * protozero::max_varint_length);
    char* end = packed_.data();
    for (const Integer value : values) {
      end += protozero::add_varint_to_buffer(
          end, static_cast<uint64_t>(value) + addend);
    }
    PutBytes(field, {packed_.data(), end});
  }

  void PutBytes(Field field, std::string_view bytes) {
    builder_.add_bytes(field, bytes.data(), bytes.size());
  }

  /// Moves `inner` into this message, and leaves it empty.
  template <typename Inner>
  void Take(Field field, Message<Inner>& inner) {
    PutBytes(field, inner.bytes());
    inner.bytes().clear();
  }

  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
  std::string packed_;
  protozero::pbf_builder<Field> builder_{bytes_};
};

using ProfileMessage = Message<ProfileField>;

uint64_t IdOf(size_t index) { return uint64_t{index} + 1; }

void PutValueType(ProfileMessage& out, ProfileField field, ValueType type) {
  Message<ValueTypeField> message;
  message.Put(ValueTypeField::kType, type.type);
  message.Put(ValueTypeField::kUnit, type.unit);
  out.Take(field, message);
}

void PutSamples(ProfileMessage& out, const std::vector<Sample>& samples) {
  Message<SampleField> message;
  Message<LabelField> inner;
  for (const Sample& sample : samples) {
    message.PutPacked(SampleField::kLocationId, sample.locations, IdOf(0));
    message.PutPacked(SampleField::kValue, sample.values);
    for (const Label& label : sample.labels) {
      inner.Put(LabelField::kKey, label.key);
      inner.Put(LabelField::kStr, label.text);
      inner.Put(LabelField::kNum, label.number);
      inner.Put(LabelField::kNumUnit, label.unit);
      message.Take(SampleField::kLabel, inner);
    }
    out.Take(ProfileField::kSample, message);
  }
}

void PutMappings(ProfileMessage& out, const std::vector<Mapping>& mappings) {
  Message<MappingField> message;
  for (size_t i = 0; i < mappings.size(); ++i) {
    const Mapping& mapping = mappings[i];
    message.Put(MappingField::kId, IdOf(i));
    message.Put(MappingField::kMemoryStart, mapping.start);
    message.Put(MappingField::kMemoryLimit, mapping.limit);
    message.Put(MappingField::kFileOffset, mapping.offset);
    message.Put(MappingField::kFilename, mapping.file);
    message.Put(MappingField::kBuildId, mapping.build_id);
    message.Put(MappingField::kHasFunctions, mapping.has_functions);
    message.Put(MappingField::kHasFilenames, mapping.has_filenames);
    message.Put(MappingField::kHasLineNumbers, mapping.has_line_numbers);
    message.Put(MappingField::kHasInlineFrames, mapping.has_inline_frames);
    out.Take(ProfileField::kMapping, message);
  }
}

void PutLocations(ProfileMessage& out, const std::vector<Location>& locations) {
  Message<LocationField> message;
  Message<LineField> inner;
  for (size_t i = 0; i < locations.size(); ++i) {
    const Location& location = locations[i];
    message.Put(LocationField::kId, IdOf(i));
    if (location.mapping) {
      message.Put(LocationField::kMappingId, IdOf(*location.mapping));
    }
    message.Put(LocationField::kAddress, location.address);
    for (const Line& line : location.lines) {
      inner.Put(LineField::kFunctionId, IdOf(line.function));
      inner.Put(LineField::kLine, line.line);
      inner.Put(LineField::kColumn, line.column);
      message.Take(LocationField::kLine, inner);
    }
    message.Put(LocationField::kIsFolded, location.is_folded);
    out.Take(ProfileField::kLocation, message);
  }
}

void PutFunctions(ProfileMessage& out, const std::vector<Function>& functions) {
  Message<FunctionField> message;
  for (size_t i = 0; i < functions.size(); ++i) {
    const Function& function = functions[i];
    message.Put(FunctionField::kId, IdOf(i));
    message.Put(FunctionField::kName, function.name);
    message.Put(FunctionField::kSystemName, function.system_name);
    message.Put(FunctionField::kFilename, function.file);
    message.Put(FunctionField::kStartLine, function.start_line);
    out.Take(ProfileField::kFunction, message);
  }
}

}  // namespace

std::optional<Error> Write(const Profile& profile, std::string& bytes,
                           Compression compression) {
  if (auto error = CheckConsistent(profile)) return error;
  ProfileMessage out;
  for (const ValueType type : profile.sample_types) {
    PutValueType(out, ProfileField::kSampleType, type);
  }
  out.Put(ProfileField::kDropFrames, profile.drop_frames);
  out.Put(ProfileField::kKeepFrames, profile.keep_frames);
  out.Put(ProfileField::kTimeNanos, profile.time_nanos);
  out.Put(ProfileField::kDurationNanos, profile.duration_nanos);
  if (profile.period_type != ValueType{}) {
    PutValueType(out, ProfileField::kPeriodType, profile.period_type);
  }
  out.Put(ProfileField::kPeriod, profile.period);
  out.PutPacked(ProfileField::kComment, profile.comments);
  out.Put(ProfileField::kDefaultSampleType, profile.default_sample_type);
  out.Put(ProfileField::kDocUrl, profile.doc_url);
  PutSamples(out, profile.samples);
  PutMappings(out, profile.mappings);
  PutLocations(out, profile.locations);
  PutFunctions(out, profile.functions);
  // Last, so that a plain file cut between two records lacks a string it uses.
  for (const std::string& text : profile.strings) {
    out.PutBytes(ProfileField::kStringTable, text);
  }
  bytes = compression == Compression::kGzip ? Gzip(out.bytes())
                                            : std::move(out.bytes());
  return std::nullopt;
}

}  // namespace plumbline::pprof
