// Reads profile.proto straight from its definition.
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <exception>

#include "oracles/pprof/model.h"

namespace plumbline::oracle::pprof {
namespace {

class Unreadable : public std::exception {};

void Require(bool condition) {
  if (!condition) throw Unreadable();
}

// Stops soon after `max_size` bytes.
std::string Gunzip(std::string_view file, size_t max_size) {
  std::string plain;
  while (!file.empty()) {
    z_stream stream{};
    stream.next_in = reinterpret_cast<const Bytef*>(file.data());
    stream.avail_in = static_cast<uInt>(file.size());
    int status = inflateInit2(&stream, 16 + MAX_WBITS);
    while (status == Z_OK && plain.size() <= max_size) {
      std::array<char, 4096> piece;
      stream.next_out = reinterpret_cast<Bytef*>(piece.data());
      stream.avail_out = piece.size();
      status = inflate(&stream, Z_NO_FLUSH);
      plain.append(piece.data(), piece.size() - stream.avail_out);
    }
    inflateEnd(&stream);
    Require(status == Z_STREAM_END);
    file.remove_prefix(stream.total_in);
  }
  return plain;
}

std::string_view Take(std::string_view& bytes, uint64_t size) {
  Require(size <= bytes.size());
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    Require(shift < 64);
    const auto byte = static_cast<uint8_t>(Take(bytes, 1)[0]);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

class Message {
 public:
  explicit Message(std::string_view bytes) {
    fields_.reserve(kUsualFields);
    while (!bytes.empty()) {
      const uint64_t key = TakeVarint(bytes);
      Field field = {key / 8, key % 8};
      Require(field.number >= 1 && field.number < (1U << 29));
      if (field.type == kVarint) {
        field.integer = TakeVarint(bytes);
      } else if (field.type == kDelimited) {
        const uint64_t size = TakeVarint(bytes);
        field.bytes = Take(bytes, size);
      } else {
        Require(field.type == kFixed64 || field.type == kFixed32);
        Take(bytes, field.type == kFixed64 ? 8 : 4);
      }
      fields_.push_back(field);
    }
  }

  // The last one counts.
  [[nodiscard]] uint64_t Unsigned(uint64_t number, uint64_t absent = 0) const {
    uint64_t value = absent;
    for (const Field& field : fields_) {
      if (field.number != number) continue;
      Require(field.type == kVarint);
      value = field.integer;
    }
    return value;
  }

  [[nodiscard]] int64_t Signed(uint64_t number) const {
    return static_cast<int64_t>(Unsigned(number));
  }

  [[nodiscard]] std::vector<uint64_t> Repeated(uint64_t number) const {
    std::vector<uint64_t> values;
    for (Field field : fields_) {
      if (field.number != number) continue;
      Require(field.type == kVarint || field.type == kDelimited);
      values.reserve(kUsualFields);
      if (field.type == kVarint) values.push_back(field.integer);
      while (!field.bytes.empty()) values.push_back(TakeVarint(field.bytes));
    }
    return values;
  }

  [[nodiscard]] std::vector<std::string_view> Delimited(uint64_t number) const {
    std::vector<std::string_view> values;
    for (const Field& field : fields_) {
      if (field.number != number) continue;
      Require(field.type == kDelimited);
      values.reserve(kUsualFields);
      values.push_back(field.bytes);
    }
    return values;
  }

 private:
  // Under a sanitizer, growing a vector costs more than filling it.
  static constexpr size_t kUsualFields = 16;
  enum : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

  struct Field {
    uint64_t number = 0;
    uint64_t type = 0;
    uint64_t integer = 0;
    std::string_view bytes;
  };

  std::vector<Field> fields_;
};

class Decoder {
 public:
  Decoder(Decoded& result, bool lenient)
      : lenient_(lenient), faults_(result.faults), profile_(result.profile) {}

  void Run(const Message& top) {
    strings_ = top.Delimited(6);
    Require(!strings_.empty() && strings_[0].empty());
    ReadHeader(top);
    ReadEach("sample_type", top.Delimited(1), &Decoder::ReadSampleType,
             profile_.sample_types);
    ReadEach("mapping", top.Delimited(3), &Decoder::ReadMapping,
             profile_.mappings, mapping_ids_);
    mapping_count_ = index_;
    ReadEach("function", top.Delimited(5), &Decoder::ReadFunction,
             profile_.functions, function_ids_);
    ReadEach("location", top.Delimited(4), &Decoder::ReadLocation,
             profile_.locations, location_ids_);
    ReadEach("sample", top.Delimited(2), &Decoder::ReadSample,
             profile_.samples);
  }

 private:
  void Note(std::string_view kind) {
    faults_.push_back({kind, record_, index_});
  }

  std::string String(uint64_t index) {
    if (index < strings_.size()) return std::string(strings_[index]);
    Note("bad_string_index");
    return "";
  }

  void Define(std::vector<uint64_t>& ids, uint64_t id) {
    if (id == 0) {
      Note("zero_id");
    } else if (std::count(ids.begin(), ids.end(), id) > 0) {
      Note("duplicate_id");
    }
    ids.push_back(id);
  }

  size_t Position(const std::vector<uint64_t>& ids, uint64_t id) {
    const auto found = std::find(ids.begin(), ids.end(), id);
    if (id == 0 || found == ids.end()) Note("dangling_id");
    return found - ids.begin();
  }

  // `tables` are what `read` adds to.
  void ReadEach(std::string_view record,
                const std::vector<std::string_view>& messages,
                void (Decoder::*read)(const Message&), auto&... tables) {
    (tables.reserve(messages.size()), ...);
    record_ = record;
    for (index_ = 0; index_ < messages.size(); ++index_) {
      try {
        (this->*read)(Message(messages[index_]));
      } catch (const Unreadable&) {
        Note(kUnreadable);
      }
    }
  }

  void ReadHeader(const Message& top) {
    // Protobuf merges the occurrences of a message field that is not repeated.
    uint64_t type = 0;
    uint64_t unit = 0;
    for (const std::string_view bytes : top.Delimited(11)) {
      type = Message(bytes).Unsigned(1, type);
      unit = Message(bytes).Unsigned(2, unit);
    }
    profile_.period_type = {String(type), String(unit)};
    profile_.drop_frames = String(top.Unsigned(7));
    profile_.keep_frames = String(top.Unsigned(8));
    profile_.time_nanos = top.Signed(9);
    profile_.duration_nanos = top.Signed(10);
    profile_.period = top.Signed(12);
    for (const uint64_t index : top.Repeated(13)) {
      profile_.comments.push_back(String(index));
    }
    profile_.default_sample_type = String(top.Unsigned(14));
    profile_.doc_url = String(top.Unsigned(15));
    // To pprof, a second time means a second profile.
    const std::vector<uint64_t> times = top.Repeated(9);
    for (size_t i = 0; i + 1 < times.size(); ++i) Require(times[i] == 0);
  }

  void ReadSampleType(const Message& in) {
    profile_.sample_types.push_back(
        {String(in.Unsigned(1)), String(in.Unsigned(2))});
  }

  void ReadMapping(const Message& in) {
    Mapping mapping = {in.Unsigned(2), in.Unsigned(3), in.Unsigned(4),
                       String(in.Unsigned(5)), String(in.Unsigned(6))};
    for (uint64_t bit = 0; bit < 4; ++bit) {
      if (in.Unsigned(7 + bit) != 0) mapping.flags |= 1U << bit;
    }
    Define(mapping_ids_, in.Unsigned(1));
    profile_.mappings.push_back(std::move(mapping));
  }

  void ReadFunction(const Message& in) {
    Function function = {String(in.Unsigned(2)), String(in.Unsigned(3)),
                         String(in.Unsigned(4)), in.Signed(5)};
    Define(function_ids_, in.Unsigned(1));
    profile_.functions.push_back(std::move(function));
  }

  void ReadLocation(const Message& in) {
    Location location = {0, in.Unsigned(3), in.Unsigned(5) != 0};
    if (in.Unsigned(2) != 0 && !(lenient_ && mapping_count_ == 0)) {
      location.mapping = Position(mapping_ids_, in.Unsigned(2)) + 1;
    }
    const std::vector<std::string_view> lines = in.Delimited(4);
    location.lines.reserve(lines.size());
    for (const std::string_view bytes : lines) {
      const Message fields(bytes);
      Line& line = location.lines.emplace_back();
      line.line = fields.Signed(2);
      line.column = fields.Signed(3);
      const size_t position = Position(function_ids_, fields.Unsigned(1));
      if (faults_.empty()) line.function = profile_.functions[position];
    }
    Define(location_ids_, in.Unsigned(1));
    profile_.locations.push_back(std::move(location));
  }

  void ReadSample(const Message& in) {
    const std::vector<uint64_t> ids = in.Repeated(1);
    Sample sample;
    sample.locations.reserve(ids.size());
    for (const uint64_t id : ids)
      sample.locations.push_back(Position(location_ids_, id));
    const std::vector<uint64_t> values = in.Repeated(2);
    sample.values.assign(values.begin(), values.end());
    for (const std::string_view bytes : in.Delimited(3)) {
      const Message label(bytes);
      sample.labels.push_back({String(label.Unsigned(1)),
                               String(label.Unsigned(2)), label.Signed(3),
                               String(label.Unsigned(4))});
    }
    if (sample.values.empty() ||
        sample.values.size() != profile_.sample_types.size()) {
      Note("value_count");
    }
    profile_.samples.push_back(std::move(sample));
  }

  bool lenient_;
  size_t mapping_count_ = 0;
  std::vector<Fault>& faults_;
  Profile& profile_;
  std::vector<std::string_view> strings_;
  std::vector<uint64_t> mapping_ids_;
  std::vector<uint64_t> function_ids_;
  std::vector<uint64_t> location_ids_;
  std::string_view record_ = "profile";
  size_t index_ = 0;
};

}  // namespace

Decoded Decode(std::string_view file, size_t max_size, bool lenient) {
  Decoded result;
  try {
    std::string plain;
    if (file.starts_with("\x1f\x8b")) file = plain = Gunzip(file, max_size);
    Require(file.size() <= max_size);
    Decoder(result, lenient).Run(Message(file));
  } catch (const Unreadable&) {
    result.faults = {{kUnreadable, "profile", 0}};
  }
  return result;
}

}  // namespace plumbline::oracle::pprof
