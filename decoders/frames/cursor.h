// Takes little-endian fields off the front of a file's bytes.
#ifndef DECODERS_FRAMES_CURSOR_H_
#define DECODERS_FRAMES_CURSOR_H_

#include <cstdint>
#include <cstring>
#include <span>

namespace plumbline::frames {

/// Past the end, everything taken is zero or empty and `cut` stays true.
class Cursor {
 public:
  explicit Cursor(std::span<const uint8_t> bytes) : rest_(bytes) {}

  std::span<const uint8_t> TakeBytes(uint64_t size) {
    if (size > rest_.size()) {
      cut_ = true;
      rest_ = {};
      return {};
    }
    const std::span<const uint8_t> taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <typename T>
  T Take() {
    T value{};
    const std::span<const uint8_t> bytes = TakeBytes(sizeof value);
    if (!cut_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  [[nodiscard]] std::span<const uint8_t> rest() const { return rest_; }
  [[nodiscard]] bool cut() const { return cut_; }

 private:
  std::span<const uint8_t> rest_;
  bool cut_ = false;
};

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_CURSOR_H_
