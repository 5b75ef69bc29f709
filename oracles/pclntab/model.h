// What a Go binary's table says is at an address. It is slow and plain: it
// unpacks whole tables, and throws at the first fault.
#ifndef ORACLES_PCLNTAB_MODEL_H_
#define ORACLES_PCLNTAB_MODEL_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace plumbline::oracle::pclntab {

struct Frame {
  std::string function;
  std::string file;
  uint64_t address = 0;  ///< The one asked for; in a parent, its mark.
  int64_t line = 0;
  int64_t start_line = 0;
  bool wrapper = false;

  friend bool operator==(const Frame&, const Frame&) = default;
};

struct Answer {
  std::vector<Frame> frames;  ///< Innermost first.
  /// "no_table", "unsupported" or "malformed"; empty if there is an answer.
  std::string refusal;

  friend bool operator==(const Answer&, const Answer&) = default;
};

class Model {
 public:
  /// `file` must outlive it.
  explicit Model(std::span<const uint8_t> file);

  [[nodiscard]] Answer At(uint64_t address) const;

  /// Each function's entry, and then the last one's end.
  [[nodiscard]] const std::vector<uint64_t>& entries() const {
    return entries_;
  }

  /// Where its parts are, if it has entries.
  struct Landmarks {
    std::span<const uint8_t> table;
    uint64_t table_address = 0;
    std::span<const uint8_t> data;  ///< From `moduledata` to its segment's end.
    uint64_t data_address = 0;
    std::span<const uint8_t> relocations;
    int release = 0;  ///< The first with such a table: 17, 18, 20 or 26.
    int version = 0;  ///< The first with its `moduledata` and wrappers' id too.
    std::array<std::span<const uint8_t>, 5> parts;  ///< Of `table`.
    uint64_t go_func = 0;
  };
  [[nodiscard]] const Landmarks& landmarks() const { return landmarks_; }

 private:
  /// Bytes of the file, and the address of the first.
  struct Area {
    std::span<const uint8_t> bytes;
    uint64_t address = 0;

    [[nodiscard]] Area Part(uint64_t offset, uint64_t size) const;
    [[nodiscard]] Area From(uint64_t offset) const;
    [[nodiscard]] uint64_t Number(uint64_t offset, size_t width) const;
    [[nodiscard]] std::string Text(uint64_t offset) const;
  };

  /// The fields of `_func` that name a frame.
  struct Record {
    uint64_t name, start_line, id;
  };

  void Load(const Area& file);
  void Search();
  bool TryModule(const Area& before, const Area& data);
  void ReadModule(const Area& data, const Area& header,
                  std::optional<uint64_t> stated_release);
  [[nodiscard]] Area Memory(uint64_t address) const;
  [[nodiscard]] uint64_t Word(const Area& area, uint64_t offset) const;
  [[nodiscard]] Area FunctionRecord(size_t function) const;
  [[nodiscard]] Record Naming(const Area& record) const;
  [[nodiscard]] std::optional<Area> Tree(const Area& record) const;
  [[nodiscard]] int32_t Value(uint64_t table, uint64_t offset) const;
  [[nodiscard]] std::vector<Frame> Frames(size_t function,
                                          uint64_t offset) const;

  std::string refusal_;
  Landmarks landmarks_;
  std::multimap<uint64_t, std::pair<Area, bool>> segments_;  // If writable.
  std::map<uint64_t, uint64_t> relocated_;
  bool packed_ = false;
  bool has_libraries_ = false;
  int release_ = 0;  // The first with this magic number: 17, 18 or 20.
  uint64_t quantum_ = 0;
  uint64_t go_func_ = 0;
  Area funcnametab_, cutab_, filetab_, pctab_, functab_;
  std::vector<uint64_t> entries_;
  std::optional<uint64_t> wrapper_;
};

}  // namespace plumbline::oracle::pclntab

#endif  // ORACLES_PCLNTAB_MODEL_H_
