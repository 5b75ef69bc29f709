#include "decoders/pprof/errors.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace plumbline::pprof {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view prefix;
  std::string_view description;
};

constexpr std::string_view kLegacyText =
    "a legacy text profile (`go tool pprof -proto` converts it)";
constexpr std::string_view kLegacyCpu =
    "a legacy binary CPU profile (`go tool pprof -proto` converts it)";

constexpr auto kSignatures = std::to_array<Signature>({
    {"heap profile:", kLegacyText},
    {"goroutine profile:", kLegacyText},
    {"threadcreate profile:", kLegacyText},
    {"--- contention", kLegacyText},
    {"--- mutex", kLegacyText},
    {"--- heapz", kLegacyText},
    {"--- threadz", kLegacyText},
    {"goroutine ", "a text dump of goroutines (ask for it with debug=0)"},
    {"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"sv, kLegacyCpu},
    {"\0\0\0\0\3\0\0\0\0\0\0\0"sv, kLegacyCpu},
    {"go 1.", "a Go execution trace"},
    {"PERFILE2", "a perf.data file"},
    {"FLR\0"sv, "a Java Flight Recorder file"},
    {"\177ELF", "an ELF binary"},
    {"\x1f\x8b", "a file that was gzipped twice"},
    {"\x28\xb5\x2f\xfd", "a Zstandard file (decompress it first)"},
    {"\3757zXZ", "an xz file (decompress it first)"},
    {"BZh", "a bzip2 file (decompress it first)"},
    {"PK\3\4", "a zip archive"},
    {"\xff\xfe", "UTF-16 text (PowerShell's > does that to a binary file)"},
    {"{", "a JSON file"},
    {"<", "an HTML or XML file"},
});

bool IsText(std::string_view bytes) {
  constexpr size_t kSniffedSize = 512;
  const std::string_view head = bytes.substr(0, kSniffedSize);
  // Every profile begins with a short key, length or value: a control byte.
  return std::all_of(head.begin(), head.end(), [](char c) {
    return static_cast<uint8_t>(c) >= ' ' || c == '\n' || c == '\r' ||
           c == '\t';
  });
}

}  // namespace

const char* Name(ErrorKind kind) noexcept {
  static constexpr std::array kNames = {
      "not_a_profile", "too_large",    "bad_gzip",         "truncated",
      "bad_encoding",  "concatenated", "bad_string_table", "bad_string_index",
      "zero_id",       "duplicate_id", "dangling_id",      "value_count",
      "inconsistent",  "incompatible", "overflow"};
  static_assert(kNames.size() == static_cast<size_t>(ErrorKind::kOverflow) + 1);
  return kNames[static_cast<size_t>(kind)];
}

const char* Name(Record record) noexcept {
  static constexpr std::array kNames = {"profile", "sample_type", "sample",
                                        "mapping", "location",    "function"};
  static_assert(kNames.size() == static_cast<size_t>(Record::kFunction) + 1);
  return kNames[static_cast<size_t>(record)];
}

std::string Concat(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

std::string Decimal(uint64_t number) { return std::to_string(number); }

Error FileError(ErrorKind kind, std::string message) {
  return {kind, Record::kProfile, 0, std::move(message)};
}

Error TooLarge(uint64_t max_size) {
  return FileError(ErrorKind::kTooLarge,
                   Concat({"the uncompressed profile is larger than the limit "
                           "of ",
                           Decimal(max_size), " bytes"}));
}

std::string_view DescribeOtherFormat(std::string_view bytes) {
  if (bytes.empty()) return "an empty file";
  for (const Signature& signature : kSignatures) {
    if (bytes.starts_with(signature.prefix)) return signature.description;
  }
  if (!IsText(bytes)) return {};
  // Go's custom profiles begin with their own name.
  const std::string_view first_line = bytes.substr(0, bytes.find('\n'));
  return first_line.find(" profile: total ") != std::string_view::npos
             ? kLegacyText
             : "a text file";
}

}  // namespace plumbline::pprof
