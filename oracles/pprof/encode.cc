#include "oracles/pprof/encode.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <bit>
#include <cstddef>

#include "oracles/choices.h"

namespace plumbline::oracle::pprof {
namespace {

class Encoder {
 public:
  explicit Encoder(Style style) : style_(style) {}

  void PutMessage(const std::vector<Field>& fields, std::string& out) {
    uint32_t present = 0;
    for (const Field& field : fields) present |= 1U << field.number;
    while (present != 0) {
      const int number = style_.backwards ? 31 - std::countl_zero(present)
                                          : std::countr_zero(present);
      present ^= 1U << number;
      PutAll(fields, number, out);
    }
    if (Sometimes(style_.unknown_fields)) PutUnknown(out);
  }

 private:
  bool Sometimes(bool allowed) { return allowed && random_.Below(2) == 0; }

  void PutVarint(uint64_t value, std::string& out) {
    const size_t least = Sometimes(style_.padded) ? 1 + random_.Below(10) : 1;
    for (size_t size = 1; value > 0x7f || size < least; ++size, value >>= 7) {
      out += static_cast<char>(0x80 | (value & 0x7f));
    }
    out += static_cast<char>(value);
  }

  void PutInteger(uint64_t number, uint64_t value, std::string& out) {
    PutVarint(number * 8, out);
    PutVarint(value, out);
  }

  void PutDelimited(uint64_t number, std::string_view bytes, std::string& out) {
    PutVarint(number * 8 + 2, out);
    PutVarint(bytes.size(), out);
    out += bytes;
  }

  void PutAll(const std::vector<Field>& fields, uint64_t number,
              std::string& out) {
    std::string packed;
    const auto flush = [&] {
      if (!packed.empty()) PutDelimited(number, packed, out);
      packed.clear();
    };
    for (const Field& field : fields) {
      if (field.number != number) continue;
      const bool repeated = field.kind == Field::Kind::kRepeatedInteger;
      if (repeated && !Sometimes(style_.unpacked)) {
        PutVarint(field.integer, packed);
        continue;
      }
      flush();
      if (field.kind == Field::Kind::kText) {
        PutDelimited(number, field.text, out);
      } else if (field.kind == Field::Kind::kMessage) {
        std::string& inner = inner_.at(depth_++);
        inner.clear();
        PutMessage(field.children, inner);
        --depth_;
        PutDelimited(number, inner, out);
      } else if (repeated || field.integer != 0 || style_.explicit_zeros) {
        PutInteger(number, field.integer, out);
      }
    }
    flush();
  }

  void PutUnknown(std::string& out) {
    // protobuf reserves 19000 for itself; the last is the highest there is.
    constexpr std::array<uint64_t, 3> kNumbers = {16, 19000, (1U << 29) - 1};
    const uint64_t number = kNumbers[random_.Below(kNumbers.size())];
    switch (random_.Below(4)) {
      case 0:
        return PutInteger(number, UINT64_MAX, out);
      case 1:
        return PutDelimited(number, "\xff\xff", out);
      case 2:
        PutVarint(number * 8 + 1, out);
        out.append(8, '\xff');
        return;
      default:
        PutVarint(number * 8 + 5, out);
        out.append(4, '\xff');
    }
  }

  Style style_;
  Random random_{0};
  std::array<std::string, 2> inner_;  // A record, and a part of one.
  size_t depth_ = 0;
};

}  // namespace

std::string Encode(const std::vector<Field>& message, Style style) {
  std::string out;
  out.reserve(32 * message.size());
  Encoder(style).PutMessage(message, out);
  return out;
}

std::string Gzip(std::string_view plain) {
  // The smallest window and memory level, as setting up is most of the cost.
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + 9, 1,
               Z_DEFAULT_STRATEGY);
  std::string member(2 * plain.size() + 64, '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(plain.data());
  stream.avail_in = static_cast<uInt>(plain.size());
  stream.next_out = reinterpret_cast<Bytef*>(member.data());
  stream.avail_out = static_cast<uInt>(member.size());
  deflate(&stream, Z_FINISH);
  member.resize(stream.total_out);
  deflateEnd(&stream);
  return member;
}

}  // namespace plumbline::oracle::pprof
