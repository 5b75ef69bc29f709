#include "harness/subjects/linetable/explanation.h"

#include <algorithm>
#include <utility>

#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"
#include "targets/linetable/ours.h"
#include "targets/linetable/pythons.h"

namespace plumbline::harness {
namespace {

using linetable::Entry;
using linetable::ErrorKind;
using linetable::Position;
using targets::linetable::TableOf;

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

}  // namespace

Explanation::Explanation(targets::linetable::Request request)
    : request_(std::move(request)),
      error_(linetable::Validate(TableOf(request_, request_.table))) {}

void Explanation::ForEachEntry(
    const std::function<void(const Entry&)>& visit) const {
  linetable::Table table = TableOf(request_, request_.table);
  if (error_ && error_->kind == ErrorKind::kOddLength) {
    table.bytes = table.bytes.first(error_->byte);  // Still worth seeing.
  }
  linetable::EntryReader reader(table);
  while (const std::optional<Entry> entry = reader.Next()) {
    if (entry->byte_count > 0 || entry->end != 0) visit(*entry);
  }
}

ByteView Explanation::BytesOf(const Entry& entry) const {
  return ByteView(request_.table).subspan(entry.first_byte, entry.byte_count);
}

linetable::Result<Position> Explanation::Lookup() const {
  return linetable::Lookup(TableOf(request_, request_.table),
                           request_.offsets[0]);
}

void Explanation::PrintEntryTable() const {
  constexpr size_t kBufferSize = 65536;
  const auto row = [&](const Entry& entry) -> TableRow {
    const bool asked =
        !request_.offsets.empty() && entry.Covers(request_.offsets[0]);
    return {entry.byte_count > 0 ? std::to_string(entry.first_byte) : "",
            ToHex(BytesOf(entry), " "),
            FormName(entry.form),
            Offsets(entry),
            entry.position ? Meaning(*entry.position) : "no line",
            asked ? Format("<- offset {}", request_.offsets[0]) : ""};
  };
  const TableRow heading = {"Byte", "Entry", "Form", "Offsets", "Meaning"};
  Columns columns;
  columns.Fit(heading);
  bool empty = true;
  ForEachEntry([&](const Entry& entry) {
    columns.Fit(row(entry));
    empty = false;
  });
  if (empty) return;
  std::string text = "\n" + columns.Line(heading, ">");
  ForEachEntry([&](const Entry& entry) {
    text += columns.Line(row(entry), ">");
    if (text.size() > kBufferSize) Print(std::exchange(text, {}));
  });
  Print(text);
}

std::string Explanation::DamageText() const {
  constexpr size_t kBytesAround = 8;
  const ByteView table = request_.table;
  size_t entry = 0;
  ForEachEntry(
      [&](const Entry& whole) { entry = whole.first_byte + whole.byte_count; });
  const size_t first = error_->byte - std::min(error_->byte, kBytesAround);
  const size_t end = std::min(error_->byte + kBytesAround + 1, table.size());
  const std::string lead = first > 0 ? "  ... " : "  ";
  return Format("\n{}: {} at byte {}\n{}{}{}\n{}^^ {}\n",
                Paint(Colour::kRed, "Malformed"), Name(error_->kind),
                error_->byte, lead,
                ToHex(table.subspan(first, end - first), " "),
                end < table.size() ? " ..." : "",
                std::string(lead.size() + 3 * (error_->byte - first), ' '),
                Why(error_->kind, table.subspan(entry)));
}

std::string Explanation::LookupText() const {
  const linetable::Result<Position> result = Lookup();
  switch (result.status) {
    case linetable::Status::kFound:
      return Meaning(result.value) +
             (request_.offsets[0] < 0 ? " (the frame has not started)" : "");
    case linetable::Status::kNoLine:
      return "no line";
    case linetable::Status::kNotCovered:
      return "not covered, as the table ends before it";
    case linetable::Status::kMalformed:
      break;
  }
  return "no answer, as the table is malformed";
}

void Explanation::PrintAsText() const {
  Print(Format("Python {}, first line {}, {}{}\n", PythonName(request_.python),
               request_.first_line, Counted(request_.table.size(), "byte"),
               valid() ? ": valid" : ""));
  PrintEntryTable();
  if (error_) Print(DamageText());
  if (!request_.offsets.empty()) {
    Print(Format("\nOffset {}: {}\n", request_.offsets[0], LookupText()));
  }
}

void Explanation::PrintAsJson() const {
  Json json = {{"python", PythonName(request_.python)},
               {"first_line", request_.first_line},
               {"table", ToHex(request_.table)},
               {"valid", valid()},
               {"entries", nullptr}};
  if (error_) {
    json["error"] =
        Json::object({{"kind", Name(error_->kind)}, {"byte", error_->byte}});
  }
  if (!request_.offsets.empty()) {
    constexpr const char* kStatuses[] = {"found", "no_line", "not_covered",
                                         "malformed"};
    const linetable::Result<Position> result = Lookup();
    Json lookup = Json::object(
        {{"offset", request_.offsets[0]},
         {"status", kStatuses[static_cast<size_t>(result.status)]}});
    SetPosition(lookup,
                result.found() ? std::optional(result.value) : std::nullopt);
    json["lookup"] = std::move(lookup);
  }
  const auto entries = [&](const JsonSink& sink) {
    Json item;  // Reused, as making one costs more than printing it.
    ForEachEntry([&](const Entry& entry) {
      item["byte"] = entry.first_byte;
      item["bytes"] = ToHex(BytesOf(entry));
      item["form"] = FormName(entry.form);
      item["start"] = entry.start;
      item["end"] = entry.end;
      SetPosition(item, entry.position);
      sink(item);
    });
  };
  PrintJson(json, {{"entries", entries}});
}

}  // namespace plumbline::harness
