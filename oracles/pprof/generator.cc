#include "oracles/pprof/generator.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "oracles/pprof/encode.h"

namespace plumbline::oracle::pprof {
namespace {

// Some occur twice, as a string table allows.
constexpr auto kStrings = std::to_array<std::string_view>(
    {"", "b", "a", "b", "", {"a\0\xff", 3}, "a long name, in several words"});

constexpr uint64_t kLargest = INT64_MAX;
constexpr uint64_t kMinusOne = UINT64_MAX;

// The fields of the top-level message that hold records.
enum : uint8_t { kType = 1, kSample, kMapping, kLocation, kFunction, kString };

Field Integer(uint64_t number, uint64_t value) {
  return {number, Field::Kind::kInteger, value};
}

Field Repeated(uint64_t number, uint64_t value) {
  return {number, Field::Kind::kRepeatedInteger, value};
}

Field EmptyMessage(uint64_t number) {
  Field message = {number, Field::Kind::kMessage};
  message.children.reserve(8);  // Under a sanitizer, growing is slow.
  return message;
}

// A message whose fields are numbered from 1.
Field Integers(uint64_t number, std::initializer_list<uint64_t> values) {
  Field message = EmptyMessage(number);
  for (const uint64_t value : values) {
    message.children.push_back(Integer(message.children.size() + 1, value));
  }
  return message;
}

uint64_t AnyNumber(Choices& step) {
  return step.OneOf<uint64_t>(
      {1, 0, 300, kMinusOne, kLargest, kLargest + 1, 0 - kLargest, 1ULL << 32});
}

// How one file spells what the steps describe.
struct Dialect {
  explicit Dialect(Choices choices) {
    const uint8_t bits = choices.Byte();
    sign = (bits & 32) != 0 ? kMinusOne : 1;
    style = {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0, (bits & 8) != 0,
             (bits & 16) != 0};
    // Odd, so that no id becomes 0 and no two become one.
    id_factor = choices.OneOf<uint64_t>({1, 101, kMinusOne, (1ULL << 32) + 1});
    rotation = choices.Below(kStrings.size() - 1);
    load_address =
        choices.OneOf<uint64_t>({0x400000, 0, 0x7f00, 0 - 0x1000ULL});
  }

  [[nodiscard]] uint64_t String(Choices& step) const {
    const size_t choice = step.Below(kStrings.size());
    return choice == 0 ? 0
                       : 1 + (choice - 1 + rotation) % (kStrings.size() - 1);
  }

  Style style;
  uint64_t sign;  // Of every value, so that one file can cancel another.
  uint64_t id_factor;
  size_t rotation;
  uint64_t load_address;
};

// A profile that is valid after every step.
class Draft {
 public:
  explicit Draft(const Dialect& dialect) : dialect_(dialect) {
    fields_.reserve(32);
    std::array<std::string_view, kStrings.size()> table;
    for (size_t i = 0; i < table.size(); ++i) {
      const auto byte = static_cast<uint8_t>(i);
      Choices choice({&byte, 1});
      table[dialect.String(choice)] = kStrings[i];
    }
    for (const std::string_view text : table) {
      fields_.push_back({kString, Field::Kind::kText, 0, text});
    }
    const std::array<uint8_t, 4> names = {1, 2, 2, 0};
    Choices two_types(names);
    AddType(two_types);
    AddType(two_types);
    Choices plain({});
    AddFunction(plain);
    AddLocation(plain);
  }

  void Apply(Choices step) {
    switch (step.Below(12)) {
      case 0:
      case 1:
        return AddSample(step);
      case 2:
        return AddLocation(step);
      case 3:
      case 4:
        return AddLine(step);
      case 5:
        return AddLabel(step);
      case 6:
        return AddFunction(step);
      case 7:
        return AddMapping(step);
      case 8:
      case 9:
        return AddNearCopyOfLocation(step);
      case 10:
        return SetHeaderField(step);
      default:
        if (Count(kSample) == 0 && step.Byte() > 200) AddType(step);
    }
  }

  std::vector<Field>& fields() { return fields_; }

 private:
  [[nodiscard]] size_t Count(uint64_t record) const {
    size_t count = 0;
    for (const Field& field : fields_) count += field.number == record ? 1 : 0;
    return count;
  }

  Field* Last(uint64_t record) {
    for (size_t i = fields_.size(); i-- > 0;) {
      if (fields_[i].number == record) return &fields_[i];
    }
    return nullptr;
  }

  [[nodiscard]] uint64_t NewId(uint64_t record) const {
    return (Count(record) + 1) * dialect_.id_factor;
  }

  // Choice 0 is the latest record. Choices past the first give no record.
  uint64_t AnyId(uint64_t record, Choices& step, size_t nones = 0) const {
    const size_t count = Count(record);
    return (count - step.Below(count + nones)) * dialect_.id_factor;
  }

  uint64_t String(Choices& step) const { return dialect_.String(step); }

  void AddType(Choices& step) {
    fields_.push_back(Integers(kType, {String(step), String(step)}));
  }

  void AddFunction(Choices& step) {
    fields_.push_back(
        Integers(kFunction, {NewId(kFunction), String(step), String(step),
                             String(step), AnyNumber(step)}));
  }

  void AddMapping(Choices& step) {
    const uint64_t start = dialect_.load_address + 0x2000 * step.Below(2);
    const auto size = step.OneOf<uint64_t>({0x1000, 0xf00, 0x1001, 0, ~0ULL});
    const uint64_t flags = step.Byte();
    fields_.push_back(Integers(
        kMapping,
        {NewId(kMapping), start, start + size, step.Below(2), String(step),
         String(step), flags & 1, flags & 2, flags & 4, flags & 8}));
  }

  void AddLocation(Choices& step) {
    Field location =
        Integers(kLocation, {NewId(kLocation), AnyId(kMapping, step, 1),
                             dialect_.load_address + 0x2000 * step.Below(2)});
    location.children.push_back(Integer(5, step.Below(4) / 3));
    fields_.push_back(std::move(location));
    for (int i = step.OneOf({2, 1, 0}); i > 0; --i) AddLine(step);
  }

  void AddLine(Choices& step) {
    Last(kLocation)->children.push_back(Integers(
        4, {AnyId(kFunction, step), AnyNumber(step), AnyNumber(step)}));
  }

  // The copy's Lines differ in one line or column, or not at all. Both
  // Locations get a sample, or a merge would drop them.
  void AddNearCopyOfLocation(Choices& step) {
    Choices plain({});
    AddSample(plain);
    Field copy = *Last(kLocation);
    copy.children[0].integer = NewId(kLocation);
    Field& part = copy.children[copy.children.size() - 1 - step.Below(3)];
    if (part.kind == Field::Kind::kMessage) {
      part.children[1 + step.Below(2)].integer = AnyNumber(step);
    }
    fields_.push_back(std::move(copy));
    AddSample(plain);
  }

  void AddSample(Choices& step) {
    Field sample = EmptyMessage(kSample);
    const size_t depth = step.OneOf<size_t>({1, 2, 0, 9});
    for (size_t i = Count(kType); i > 0; --i) {
      sample.children.push_back(Repeated(2, dialect_.sign * AnyNumber(step)));
    }
    for (size_t i = 0; i < depth; ++i) {
      sample.children.push_back(Repeated(1, AnyId(kLocation, step)));
    }
    fields_.push_back(std::move(sample));
  }

  void AddLabel(Choices& step) {
    Field* sample = Last(kSample);
    if (sample == nullptr) return;
    const uint64_t key = String(step);
    sample->children.push_back(
        step.Below(2) == 0
            ? Integers(3, {key, String(step)})
            : Integers(3, {key, 0, AnyNumber(step), String(step)}));
  }

  void SetHeaderField(Choices& step) {
    const auto number = step.OneOf<uint64_t>({13, 7, 8, 9, 10, 12, 14, 15, 11});
    if (number == 13) {
      fields_.push_back(Repeated(number, String(step)));
    } else if (number == 11) {
      fields_.push_back(Integers(number, {String(step), String(step)}));
    } else if (Count(number) == 0) {
      const bool numeric = number == 9 || number == 10 || number == 12;
      fields_.push_back(
          Integer(number, numeric ? AnyNumber(step) : String(step)));
    }
  }

  Dialect dialect_;
  std::vector<Field> fields_;
};

// Changes, drops or doubles one field, at any depth.
void Damage(std::vector<Field>& fields, Choices& step) {
  if (fields.empty()) return;
  const size_t index = fields.size() - 1 - step.Below(fields.size());
  Field& field = fields[index];
  const size_t way = step.Below(16);
  if (way < 10 && field.kind == Field::Kind::kMessage) {
    Damage(field.children, step);
  } else if (way <= 10) {
    field.integer = step.OneOf<uint64_t>(
        {0, kStrings.size(), 1, 2, 99, kMinusOne, (1ULL << 32) + 1});
  } else if (way == 11) {
    fields.erase(fields.begin() + static_cast<ptrdiff_t>(index));
  } else if (way <= 14) {
    // A record's first field is its id.
    Field copy = field;
    if (!copy.children.empty()) copy.children[0].integer *= step.Below(2);
    fields.push_back(std::move(copy));
  } else {
    field.kind = field.kind == Field::Kind::kText ? Field::Kind::kInteger
                                                  : Field::Kind::kText;
    field.text = step.OneOf<std::string_view>({"\x08", "\x80", "\x07"});
  }
}

// Gives a valid file the types, units and mappings of another profiler.
void Estrange(std::vector<Field>& fields, Choices step) {
  static constexpr auto kUnits = std::to_array<std::string_view>(
      {"ns", "Milliseconds", "hrs", "μs", "nanoseconds", "s", "bytes", "KB",
       "petabytes", "count", "s sec"});
  const auto text = [&](std::string_view added) -> uint64_t {
    const auto index =
        std::count_if(fields.begin(), fields.end(),
                      [](const Field& each) { return each.number == kString; });
    fields.push_back({kString, Field::Kind::kText, 0, added});
    return index;
  };
  const auto unit = [&] { return text(kUnits[step.Below(kUnits.size())]); };
  const std::array names = {text("cpu"), text("wall"), text("alloc")};
  const std::array units = {unit(), unit(), unit()};
  const uint64_t file = text(step.OneOf<std::string_view>(
      {"", "app", "libc.so", "libc.so.6", "[vdso]", "a.sop"}));
  const size_t shifts = step.Byte();
  const size_t choice = step.Byte();
  size_t types = 0;
  bool is_first = true;
  for (Field& field : fields) {
    if (field.number == kType) {
      const size_t name = (types + (shifts >> (2 * types % 8) & 3)) % 3;
      field = Integers(kType, {names[name], units[name]});
      ++types;
    } else if (field.number == kMapping && std::exchange(is_first, false)) {
      field.children[4].integer = file;
    }
  }
  std::erase_if(fields, [&](const Field& field) {
    return field.number == 11 || field.number == 14 ||
           (field.number == kMapping && choice % 8 == 7);
  });
  fields.push_back(Integers(11, {names[choice / 128], units[0]}));
  if (choice / 8 % 4 != 0)
    fields.push_back(Integer(14, names[choice / 8 % 4 - 1]));
}

std::string Wrap(const std::string& plain, Choices& step) {
  const size_t way = step.Below(8);
  const size_t cut = step.Number(2) % (plain.size() + 1);
  if (way == 0) return plain.substr(0, cut);
  if (way <= 3) return Gzip(plain.substr(0, cut)) + Gzip(plain.substr(cut));
  std::string file = Gzip(plain);
  if (way == 4) file.resize(cut % file.size());
  if (way == 5) file[cut % file.size()] ^= 1;
  if (way == 6) file += "more";
  return file;
}

}  // namespace

std::string GenerateFile(Choices choices) {
  const Dialect dialect(choices.Record(kHeaderSize));
  Draft draft(dialect);
  std::vector<Choices> damage;
  std::vector<Choices> wrappings;
  while (!choices.empty()) {
    Choices step = choices.Record(kStepSize);
    const size_t sort = step.Below(16);
    if (sort == 15) {
      wrappings.push_back(step);
    } else if (sort >= 12) {
      damage.push_back(step);
    } else {
      draft.Apply(step);
    }
  }
  for (Choices step : damage) Damage(draft.fields(), step);
  const std::string plain = Encode(draft.fields(), dialect.style);
  return wrappings.empty() ? plain : Wrap(plain, wrappings.back());
}

std::vector<std::string> GenerateFilesToMerge(Choices choices, bool unlike) {
  Choices differences = choices.Record(unlike ? kMaxFiles * kStepSize : 0);
  std::vector<std::string> files;
  Dialect dialect(choices.Record(kHeaderSize));
  std::vector<Choices> steps;
  const auto finish_file = [&] {
    Draft draft(dialect);
    for (const Choices step : steps) draft.Apply(step);
    if (unlike) Estrange(draft.fields(), differences.Record(kStepSize));
    files.push_back(Encode(draft.fields(), dialect.style));
  };
  while (!choices.empty()) {
    Choices step = choices.Record(kStepSize);
    if (step.Below(4) < 3 || files.size() + 1 == kMaxFiles) {
      steps.push_back(step);
      continue;
    }
    finish_file();
    // A file twice and then negated has a partial sum that may overflow.
    Choices last_byte = step;
    last_byte.Take(kStepSize - 2);
    if (last_byte.Below(2) == 1 && files.size() + 1 < kMaxFiles) finish_file();
    dialect = Dialect(step.Record(kHeaderSize));
    // The next file starts with all but the last few steps of this one.
    for (int drop = step.OneOf({0, 0, 0, 1, 2, 9}); drop > 0; --drop) {
      if (!steps.empty()) steps.pop_back();
    }
  }
  finish_file();
  return files;
}

}  // namespace plumbline::oracle::pprof
