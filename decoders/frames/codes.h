// Turns a frame's code pointer and instruction into a name, a file and a line.
//
// CPython reuses addresses at once, and a new code object often gets its name,
// file and table at the old addresses too. So no key short of the contents is
// safe: each object is read once in every sample, and what is kept between
// samples is only the work done on contents that are still the same.
#ifndef DECODERS_FRAMES_CODES_H_
#define DECODERS_FRAMES_CODES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "chains.h"
#include "objects.h"
#include "plumbline/frames.h"
#include "record.h"

namespace plumbline::frames {

class CodeReader {
 public:
  CodeReader(const Layout& layout, const Limits& limits)
      : layout_(layout), objects_(layout, limits), spare_(limits.cache_bytes) {}

  /// Forgets everything if too much is held for code that no longer runs.
  void Trim();

  /// From now on each object is read afresh, once. This ends the life of the
  /// names in earlier frames.
  void BeginPass();

  /// Fills in `frame`, unless `link` has not started running: then `shown` is
  /// false, as the interpreter hides such frames too.
  [[nodiscard]] MaybeFault Resolve(Memory& memory, int64_t interpreter,
                                   const Link& link, Frame& frame, bool& shown);

  /// How many times Resolve has used an object whose contents differed from its
  /// reading in an earlier pass, or that had none.
  [[nodiscard]] uint64_t news() const { return news_; }

 private:
  struct Head {
    uint64_t name = 0;
    uint64_t file = 0;
    uint64_t line_table = 0;
    uint64_t bytecode_size = 0;
    uint64_t copies = 0;
    int32_t first_line = 0;
    int32_t first_traceable = 0;
    uint32_t version = 0;
    int64_t interpreter = 0;

    friend bool operator==(const Head&, const Head&) = default;
  };

  // The last reading of one object. The numbers are those of passes.
  template <typename T>
  struct Reading {
    uint64_t address = 0;
    T value{};
    MaybeFault fault;
    uint64_t read_in = 0;
    uint64_t changed_in = 0;
  };
  using Text = Reading<std::string>;
  using Texts = std::unordered_map<uint64_t, Text>;
  using TextReader = MaybeFault (ObjectReader::*)(Memory&, uint64_t,
                                                  std::string&);

  struct Code : Reading<Head> {
    Text* name = nullptr;
    Text* file = nullptr;
    Text* table = nullptr;
    uint64_t settled_in = 0;  // The last pass that read all of it.
    uint64_t lines_from = 0;  // The pass in which `lines` was last emptied.
    std::unordered_map<int32_t, std::optional<int32_t>> lines;
  };

  template <typename T>
  void Update(Reading<T>& reading, T& value, const MaybeFault& fault);
  MaybeFault ReadHead(Memory& memory, uint64_t address, Head& head);
  MaybeFault Load(Memory& memory, uint64_t address, Texts& texts,
                  TextReader read, Text*& text);
  MaybeFault LoadTexts(Memory& memory, Code& code);
  MaybeFault FindOffset(Memory& memory, const Link& link, const Head& head,
                        int32_t& offset) const;
  MaybeFault FindLine(Code& code, int32_t offset, std::optional<int32_t>& line);

  const Layout& layout_;
  ObjectReader objects_;
  BuiltinType code_type_{"code", layout_.code.size};
  std::unordered_map<uint64_t, Code> codes_;
  Texts names_;
  Texts tables_;
  std::string scratch_;
  uint64_t pass_ = 0;
  uint64_t news_ = 0;
  // Rough bytes held, and how many of them the last pass used.
  size_t held_ = 0;
  size_t used_ = 0;
  size_t spare_;
};

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_CODES_H_
