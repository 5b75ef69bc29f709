// Writes protobuf messages in any of the ways that the wire format allows.
#ifndef ORACLES_PPROF_ENCODE_H_
#define ORACLES_PPROF_ENCODE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline::oracle::pprof {

struct Field {
  enum class Kind : uint8_t { kInteger, kRepeatedInteger, kText, kMessage };

  uint64_t number = 0;  ///< From 1 to 15.
  Kind kind = Kind::kInteger;
  uint64_t integer = 0;
  std::string_view text;
  std::vector<Field> children;
};

/// No style changes a message's meaning. All false is what protoc would write.
struct Style {
  bool unpacked = false;        ///< Some repeated integers stand alone.
  bool padded = false;          ///< Some varints are longer than they need be.
  bool explicit_zeros = false;  ///< Fields that are 0 are written.
  bool unknown_fields = false;  ///< Of every wire type.
  bool backwards = false;       ///< High field numbers come first.
};

std::string Encode(const std::vector<Field>& message, Style style);

/// One gzip member.
std::string Gzip(std::string_view plain);

}  // namespace plumbline::oracle::pprof

#endif  // ORACLES_PPROF_ENCODE_H_
