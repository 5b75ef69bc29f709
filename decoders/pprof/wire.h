// Walks the fields of a protobuf message.
//
// This stands on protozero's varints rather than its pbf_reader, which cuts
// keys and lengths to 32 bits and only asserts that a wire type is right.
#ifndef DECODERS_PPROF_WIRE_H_
#define DECODERS_PPROF_WIRE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <protozero/exception.hpp>
#include <protozero/types.hpp>
#include <protozero/varint.hpp>
#include <string_view>

namespace plumbline::pprof {

/// Thrown for a bad key. Like protozero's own, it never leaves the reader.
class BadKey : public protozero::exception {
 public:
  explicit BadKey(const char* reason) : reason_(reason) {}
  [[nodiscard]] const char* what() const noexcept override { return reason_; }

 private:
  const char* reason_;
};

/// Words what FieldCursor threw, if that was not the end of the buffer.
inline const char* Reason(const protozero::exception& bad) {
  return dynamic_cast<const BadKey*>(&bad) != nullptr
             ? bad.what()
             : "an integer is longer than 10 bytes";
}

class FieldCursor {
 public:
  explicit FieldCursor(std::string_view message)
      : next_(message.data()), end_(message.data() + message.size()) {}

  /// Steps over the next field, whose value the calls below then give.
  bool Next() {
    if (next_ == end_) return false;
    const uint64_t key = protozero::decode_varint(&next_, end_);
    if (key >> 3 == 0 || key > UINT32_MAX) {
      throw BadKey("a field number is out of range");
    }
    number_ = static_cast<uint32_t>(key >> 3);
    type_ = static_cast<Type>(key & 7);
    if (type_ == Type::varint) {
      value_ = protozero::decode_varint(&next_, end_);
    } else if (type_ == Type::length_delimited) {
      Skip(protozero::decode_varint(&next_, end_));
    } else if (type_ == Type::fixed64) {
      Skip(sizeof(uint64_t));
    } else if (type_ == Type::fixed32) {
      Skip(sizeof(uint32_t));
    } else {
      throw BadKey("a field has an unknown wire type");
    }
    return true;
  }

  [[nodiscard]] uint32_t number() const { return number_; }

  /// Where the next field begins.
  [[nodiscard]] const char* position() const { return next_; }

  [[nodiscard]] uint64_t Integer() const {
    if (type_ != Type::varint) throw BadKey("an integer field is no integer");
    return value_;
  }

  [[nodiscard]] std::string_view Bytes() const {
    if (type_ != Type::length_delimited) {
      throw BadKey("a string or message field has no length");
    }
    return {next_ - value_, static_cast<size_t>(value_)};
  }

  /// Visits the values of a repeated integer field, packed or not.
  template <typename Visit>
  void ForEachInteger(Visit visit) const {
    if (type_ != Type::length_delimited) {
      visit(Integer());
      return;
    }
    for (const char* at = next_ - value_; at != next_;) {
      visit(protozero::decode_varint(&at, next_));
    }
  }

 private:
  using Type = protozero::pbf_wire_type;

  void Skip(uint64_t size) {
    if (size > static_cast<uint64_t>(end_ - next_)) {
      throw protozero::end_of_buffer_exception();
    }
    value_ = size;
    next_ += size;
  }

  const char* next_;
  const char* end_;
  uint32_t number_ = 0;
  Type type_ = Type::unknown;
  uint64_t value_ = 0;  // An integer's value, or any other field's size.
};

/// Reads a message whose known fields are the integers numbered from 1. One
/// that is absent keeps its value; of one that is repeated, the last counts.
template <size_t kCount>
std::array<uint64_t, kCount> Integers(
    std::string_view message, std::array<uint64_t, kCount> values = {}) {
  for (FieldCursor in(message); in.Next();) {
    if (in.number() <= kCount) values[in.number() - 1] = in.Integer();
  }
  return values;
}

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_WIRE_H_
