#include "harness/tools/explain/explanation.h"

#include <algorithm>
#include <utility>

#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"
#include "targets/linetable/check.h"
#include "targets/linetable/pythons.h"

namespace plumbline::harness {
namespace {

using linetable::Entry;
using linetable::ErrorKind;
using linetable::Position;
using linetable::Table;
using targets::linetable::Request;

const char* FormName(linetable::Form form) {
  constexpr const char* kNames[] = {"implicit",   "pair", "short",  "one_line",
                                    "no_columns", "long", "no_line"};
  return kNames[static_cast<size_t>(form)];
}

std::string Meaning(const Position& position) {
  const auto column = [](const std::optional<int32_t>& value) {
    return value ? std::to_string(*value) : "?";
  };
  std::string text =
      position.end_line.value_or(position.line) == position.line
          ? Format("line {}", position.line)
          : Format("lines {} to {}", position.line, *position.end_line);
  if (position.column || position.end_column) {
    text += Format(", columns {} to {}", column(position.column),
                   column(position.end_column));
  }
  return text;
}

std::string Offsets(const Entry& entry) {
  if (!entry.end) return Format("{} on", entry.start);
  if (*entry.end == entry.start) return "none";
  return Format("{}-{}", entry.start, *entry.end - 1);
}

std::string WhatTheHeadNeeds(uint8_t head) {
  const int code = head >> 3 & 15;
  const char* form =
      code < 10    ? "a short entry of {}, which needs 1 column byte"
      : code < 13  ? "a one-line entry of {}, which needs 2 column bytes"
      : code == 13 ? "a no-columns entry of {}, which needs 1 whole varint"
                   : "a long entry of {}, which needs 4 whole varints";
  const std::string units = Counted((head & 7) + 1, "code unit");
  return Format("{:#04x} ({}) starts ", head, head) +
         FormatList(form, fmt::make_format_args(units));
}

std::string Why(ErrorKind kind, ByteView from_entry) {
  switch (kind) {
    case ErrorKind::kTruncated:
      return WhatTheHeadNeeds(from_entry[0]) + "; the table ends first";
    case ErrorKind::kBadPayload:
      return WhatTheHeadNeeds(from_entry[0]) +
             "; this byte has bit 7 set, as only a head may";
    case ErrorKind::kBadHead:
      return "an entry must start here, but this byte has bit 7 clear";
    case ErrorKind::kVarintTooLong:
      return "a varint may have at most six bytes, and must be below 2^32";
    case ErrorKind::kOverflow:
      return "this entry takes a line, column or address out of 32 bits";
    case ErrorKind::kOddLength:
      break;
  }
  return "the table is made of pairs and this byte has no partner, so no "
         "lookup trusts it";
}

void SetPosition(Json& json, const std::optional<Position>& position) {
  const Position fields = position.value_or(Position{});
  json["line"] = position ? Json(fields.line) : Json();
  json["end_line"] = fields.end_line;
  json["column"] = fields.column;
  json["end_column"] = fields.end_column;
}

template <typename Visit>
void ForEachEntry(Table table, Visit visit) {
  if (const auto error = Validate(table);
      error && error->kind == ErrorKind::kOddLength) {
    table.bytes = table.bytes.first(error->byte);  // Still worth seeing.
  }
  linetable::EntryReader reader(table);
  while (const std::optional<Entry> entry = reader.Next()) {
    if (entry->byte_count > 0 || entry->end != 0) visit(*entry);
  }
}

ByteView BytesOf(const Table& table, const Entry& entry) {
  return table.bytes.subspan(entry.first_byte, entry.byte_count);
}

void PrintEntryTable(const Table& table, const std::vector<int32_t>& offsets) {
  constexpr size_t kBufferSize = 65536;
  const auto row = [&](const Entry& entry) -> TableRow {
    const bool asked = !offsets.empty() && entry.Covers(offsets[0]);
    return {entry.byte_count > 0 ? std::to_string(entry.first_byte) : "",
            ToHex(BytesOf(table, entry), " "),
            FormName(entry.form),
            Offsets(entry),
            entry.position ? Meaning(*entry.position) : "no line",
            asked ? Format("<- offset {}", offsets[0]) : ""};
  };
  const TableRow heading = {"Byte", "Entry", "Form", "Offsets", "Meaning"};
  Columns columns;
  columns.Fit(heading);
  bool empty = true;
  ForEachEntry(table, [&](const Entry& entry) {
    columns.Fit(row(entry));
    empty = false;
  });
  if (empty) return;
  std::string text = "\n" + columns.Line(heading, ">");
  ForEachEntry(table, [&](const Entry& entry) {
    text += columns.Line(row(entry), ">");
    if (text.size() > kBufferSize) Print(std::exchange(text, {}));
  });
  Print(text);
}

std::string DamageText(const Table& table, const linetable::Error& error) {
  constexpr size_t kBytesAround = 8;
  const ByteView bytes = table.bytes;
  size_t entry = 0;
  ForEachEntry(table, [&](const Entry& whole) {
    entry = whole.first_byte + whole.byte_count;
  });
  const size_t first = error.byte - std::min(error.byte, kBytesAround);
  const size_t end = std::min(error.byte + kBytesAround + 1, bytes.size());
  const std::string lead = first > 0 ? "  ... " : "  ";
  return Format("\n{}: {} at byte {}\n{}{}{}\n{}^^ {}\n",
                Paint(Colour::kRed, "Malformed"), Name(error.kind), error.byte,
                lead, ToHex(bytes.subspan(first, end - first), " "),
                end < bytes.size() ? " ..." : "",
                std::string(lead.size() + 3 * (error.byte - first), ' '),
                Why(error.kind, bytes.subspan(entry)));
}

std::string LookupText(const Table& table, int32_t offset) {
  const linetable::Result<Position> result = Lookup(table, offset);
  switch (result.status) {
    case linetable::Status::kFound:
      return Meaning(result.value) +
             (offset < 0 ? " (the frame has not started)" : "");
    case linetable::Status::kNoLine:
      return "no line";
    case linetable::Status::kNotCovered:
      return "not covered, as the table ends before it";
    case linetable::Status::kMalformed:
      break;
  }
  return "no answer, as the table is malformed";
}

void PrintAsText(const Request& request, const Table& table) {
  const std::optional<linetable::Error> error = Validate(table);
  Print(Format("Python {}, first line {}, {}{}\n", PythonName(request.python),
               request.first_line, Counted(request.table.size(), "byte"),
               error ? "" : ": valid"));
  PrintEntryTable(table, request.offsets);
  if (error) Print(DamageText(table, *error));
  for (const int32_t offset : request.offsets)
    Print(Format("\nOffset {}: {}\n", offset, LookupText(table, offset)));
}

void PrintAsJson(const Request& request, const Table& table) {
  constexpr const char* kStatuses[] = {"found", "no_line", "not_covered",
                                       "malformed"};
  const std::optional<linetable::Error> error = Validate(table);
  Json json = {{"python", PythonName(request.python)},
               {"first_line", request.first_line},
               {"table", ToHex(request.table)},
               {"valid", !error},
               {"entries", nullptr}};
  if (error)
    json["error"] = {{"kind", Name(error->kind)}, {"byte", error->byte}};
  for (const int32_t offset : request.offsets) {
    const linetable::Result<Position> result = Lookup(table, offset);
    json["lookup"] = {
        {"offset", offset},
        {"status", kStatuses[static_cast<size_t>(result.status)]}};
    SetPosition(json["lookup"],
                result.found() ? std::optional(result.value) : std::nullopt);
  }
  const auto entries = [&](const JsonSink& sink) {
    Json item;  // Reused, as making one costs more than printing it.
    ForEachEntry(table, [&](const Entry& entry) {
      item["byte"] = entry.first_byte;
      item["bytes"] = ToHex(BytesOf(table, entry));
      item["form"] = FormName(entry.form);
      item["start"] = entry.start;
      item["end"] = entry.end;
      SetPosition(item, entry.position);
      sink(item);
    });
  };
  PrintJson(json, {{"entries", entries}});
}

}  // namespace

bool ExplainTable(const Request& request, bool json) {
  const Table table = TableOf(request, request.table);
  json ? PrintAsJson(request, table) : PrintAsText(request, table);
  return !Validate(table);
}

}  // namespace plumbline::harness
