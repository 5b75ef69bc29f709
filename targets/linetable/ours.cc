#include <algorithm>

#include "plumbline/linetable_index.h"
#include "support/format.h"
#include "targets/linetable/c_function.h"
#include "targets/linetable/check.h"

namespace plumbline::targets::linetable {
namespace {

namespace decoder = plumbline::linetable;

Damage DamageOf(const decoder::Error& error) {
  return {decoder::Name(error.kind), error.byte};
}

Damage DamageOf(const plumbline_error& error) {
  return {plumbline_error_name(error.kind), error.byte};
}

Place PlaceOf(const decoder::Position& position) {
  return {position.line, position.end_line, position.column,
          position.end_column};
}

Place PlaceOf(int32_t line) { return {line}; }

// A bare line must come with no other field, and a position with its end line.
Answer Found(const Place& place) {
  return {place == Place{place.line} ? Answer::kLine : Answer::kPosition,
          place};
}

template <typename T>
Answer AnswerOf(const decoder::Result<T>& result) {
  switch (result.status) {
    case decoder::Status::kFound:
      return Found(PlaceOf(result.value));
    case decoder::Status::kNoLine:
      return {Answer::kNoLine};
    case decoder::Status::kNotCovered:
      return {Answer::kNotCovered};
    default:
      return {Answer::kError, {}, DamageOf(result.error)};
  }
}

std::vector<Answer> AskLookupLine(const Request& request) {
  return AskEach(request, [&](ByteView bytes, int32_t offset) {
    return AnswerOf(decoder::LookupLine(TableOf(request, bytes), offset));
  });
}

std::vector<Answer> AskScalar(const Request& request) {
  return AskEach(request, [&](ByteView bytes, int32_t offset) {
    return AnswerOf(decoder::Lookup(TableOf(request, bytes), offset,
                                    decoder::Path::kScalar));
  });
}

// Each API builds its index in storage of the exact size.
std::vector<Answer> AskIndex(const Request& request) {
  const ExactCopy copy(request.table);
  const decoder::Table table = TableOf(request, copy.view());
  Bytes storage(decoder::Index::SizeFor(table));
  const decoder::Index index = decoder::Index::Build(table, storage).value();
  return Map(request.offsets, [&](int32_t offset) {
    return AnswerOf(index.LookupLine(offset));
  });
}

std::vector<Answer> AskCIndex(const Request& request) {
  const ExactCopy copy(request.table);
  const auto build = [&](uint8_t* index, size_t capacity) {
    return plumbline_index_build(request.python, copy.view().data(),
                                 copy.view().size(), request.first_line, index,
                                 capacity);
  };
  Bytes storage(build(nullptr, 0));
  build(storage.data(), storage.size());
  return Map(request.offsets, [&](int32_t offset) {
    int32_t line = 0;
    const plumbline_status status =
        plumbline_index_lookup_line(storage.data(), offset, &line);
    // With no line, it must leave 0.
    if (status != PLUMBLINE_OK && line != 0)
      return Answer{Answer::kUnsupported};
    return Answer{KindOf(status), Place{line}};
  });
}

std::vector<Answer> AskCPosition(const Request& request) {
  return AskEach(request, [&](ByteView bytes, int32_t offset) -> Answer {
    plumbline_position found{};
    plumbline_error error{};
    const plumbline_status status =
        plumbline_lookup_position(request.python, bytes.data(), bytes.size(),
                                  request.first_line, offset, &found, &error);
    if (status == PLUMBLINE_MALFORMED)
      return {Answer::kError, {}, DamageOf(error)};
    if (status != PLUMBLINE_OK) return {KindOf(status)};
    Place place{found.line};
    if (found.has_end_line != 0) place.end_line = found.end_line;
    if (found.has_column != 0) place.column = found.column;
    if (found.has_end_column != 0) place.end_column = found.end_column;
    return Found(place);
  });
}

bool SameRange(const decoder::Entry& entry, const Range& range) {
  std::optional<Place> place;
  if (entry.position) place = PlaceOf(*entry.position);
  const int64_t end = entry.end ? *entry.end : oracle::linetable::kEndless;
  return entry.start == range.start && end == range.end &&
         place == range.place && entry.first_byte == range.first_byte &&
         entry.byte_count == range.byte_count;
}

// Returns what is wrong with the entries or the validation, or null.
const char* CompareWholeTable(const Request& request, const Model& model) {
  const ExactCopy copy(request.table);
  const decoder::Table table = TableOf(request, copy.view());
  decoder::EntryReader reader(table);
  for (const Range& range : model.ranges) {
    const std::optional<decoder::Entry> entry = reader.Next();
    if (!entry || !SameRange(*entry, range)) return "EntryReader: wrong entry";
    const bool empty = range.start == range.end;
    if (entry->Covers(entry->start - 1) ||
        entry->Covers(entry->start) == empty ||
        entry->Covers(entry->end.value_or(INT32_MAX)) != !entry->end) {
      return "Entry::Covers: wrong range";
    }
  }
  if (reader.Next()) return "EntryReader: an entry too many";

  const auto matches = [&](const auto& error) {
    return error ? DamageOf(*error) == model.damage : !model.damage;
  };
  if (!matches(reader.error())) return "EntryReader: wrong error";
  if (!matches(decoder::Validate(table))) return "Validate: wrong error";
  plumbline_error error{};
  const bool valid =
      plumbline_validate(request.python, table.bytes.data(), table.bytes.size(),
                         request.first_line, &error) == PLUMBLINE_OK;
  if (!matches(valid ? nullptr : &error))
    return "plumbline_validate: wrong error";
  return nullptr;
}

// Returns the promise about arguments that is broken, or null.
const char* CompareArguments(const Request& request) {
  const uint8_t* data = request.table.data();
  const size_t size = request.table.size();
  int32_t line = kUnwrittenLine;
  for (const int unknown : {INT32_MIN, -1, 0, 206, 208, 299, 316, 400}) {
    for (const plumbline_status status :
         {plumbline_lookup_line(unknown, data, size, 1, 0, &line),
          plumbline_lookup_position(unknown, data, size, 1, 0, nullptr,
                                    nullptr),
          plumbline_validate(unknown, data, size, 1, nullptr)}) {
      if (status != PLUMBLINE_UNSUPPORTED || line != kUnwrittenLine ||
          plumbline_index_build(unknown, data, size, 1, nullptr, 0) != 0)
        return "an unknown version is not refused";
    }
  }
  if (plumbline_lookup_line(request.python, data, size, 1, 0, nullptr) !=
      plumbline_lookup_position(request.python, data, size, 1, 0, nullptr,
                                nullptr))
    return "null outputs change the status";
  const decoder::Table table = TableOf(request, request.table);
  Bytes less(decoder::Index::SizeFor(table) - 1);
  if (decoder::Index::Build(table, {}) || decoder::Index::Build(table, less))
    return "an index is built in too little storage";
  // No runtime of these is at hand.
  if (decoder::FormatOf(300 + static_cast<int>(size % 6)) !=
      decoder::FormatOf(207))
    return "a version from 3.0 to 3.5 has not the format of 2.7";
  const std::string_view name = Name(static_cast<decoder::ErrorKind>(255));
  return name == "unknown" ? nullptr : "an unknown error has a name";
}

// One batch: a query with no table, and then one for each offset.
std::vector<Answer> AskCLines(const Request& request) {
  const ExactCopy copy(request.table);
  std::vector<plumbline_query> queries(1);
  queries.reserve(1 + request.offsets.size());
  for (const int32_t offset : request.offsets) {
    queries.push_back({copy.view().data(), copy.view().size(),
                       request.first_line, offset, kUnwrittenLine,
                       PLUMBLINE_UNSUPPORTED});
  }
  plumbline_lookup_lines(request.python, queries.data(), queries.size());
  return Map(std::span(queries).subspan(1), [](const plumbline_query& query) {
    return Answer{KindOf(query.status), Place{query.line}};
  });
}

struct EntryPoint {
  const char* name;
  std::vector<Answer> (*ask)(const Request&);
  bool gives_positions;
};

constexpr EntryPoint kEntryPoints[] = {
    {"Lookup", AskLookup, true},
    {"Lookup on the scalar path", AskScalar, true},
    {"LookupLine", AskLookupLine, false},
    {"Index", AskIndex, false},
    {"plumbline_index_lookup_line", AskCIndex, false},
    {"plumbline_lookup_line", AskCLine, false},
    {"plumbline_lookup_lines", AskCLines, false},
    {"plumbline_lookup_position", AskCPosition, true},
};

Verdict CheckEntryPoint(const EntryPoint& entry_point, const Request& request,
                        const Model& model) {
  const auto ask = [&](const Request& asked) {
    std::vector<Answer> answers = entry_point.ask(asked);
    if (!entry_point.gives_positions ||
        !oracle::linetable::HasLocations(asked.python))
      return answers;
    // A bare line agrees with any position; here it must not pass for one.
    for (size_t i = 0; i < answers.size(); ++i) {
      if (asked.offsets[i] >= 0 && answers[i].has_line())
        answers[i].kind = Answer::kPosition;
    }
    return answers;
  };
  Verdict finding = Check(request, model, ask, {.exact = true});
  if (finding)
    finding->detail = Format("{}, {}", entry_point.name, finding->detail);
  return finding;
}

}  // namespace

decoder::Table TableOf(const Request& request, ByteView bytes) {
  return {decoder::FormatOf(request.python).value(), bytes, request.first_line};
}

std::vector<Answer> AskLookup(const Request& request) {
  return AskEach(request, [&](ByteView bytes, int32_t offset) {
    return AnswerOf(decoder::Lookup(TableOf(request, bytes), offset));
  });
}

std::vector<Answer> AskEntries(const Request& request) {
  decoder::EntryReader reader(TableOf(request, request.table));
  std::vector<decoder::Entry> entries;
  while (const auto entry = reader.Next()) entries.push_back(*entry);
  return Map(request.offsets, [&](int32_t offset) -> Answer {
    if (offset < 0) return Answer::Line(request.first_line);
    const auto found = std::partition_point(
        entries.begin(), entries.end(), [&](const decoder::Entry& entry) {
          return entry.end && *entry.end <= offset;
        });
    if (found != entries.end()) {
      return found->position ? Found(PlaceOf(*found->position))
                             : Answer{Answer::kNoLine};
    }
    if (!reader.error()) return {Answer::kNotCovered};
    return {Answer::kError, {}, DamageOf(*reader.error())};
  });
}

std::vector<Answer> AskInBulk(const Request& request) {
  constexpr size_t kMostBytesScanned = size_t{1} << 22;
  return request.table.size() * request.offsets.size() <= kMostBytesScanned
             ? AskLookup(request)
             : AskEntries(request);
}

std::vector<Answer> AskCLine(const Request& request) {
  return AskFunction(plumbline_lookup_line, request, false);
}

Verdict CheckOurs(const Request& request, const Model& model, Laws laws) {
  return laws.OneOf(std::size(kEntryPoints) + 1, [&](size_t law) -> Verdict {
    if (law < std::size(kEntryPoints))
      return CheckEntryPoint(kEntryPoints[law], request, model);
    const char* cause = CompareWholeTable(request, model);
    if (cause == nullptr && laws.OneIn(4)) cause = CompareArguments(request);
    if (cause == nullptr) return std::nullopt;
    return Finding{cause, ExplainCommand(request, 0)};
  });
}

}  // namespace plumbline::targets::linetable
