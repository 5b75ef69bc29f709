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

constexpr std::string_view kCounts =
    "a legacy text profile of counts, as of goroutines (`go tool pprof -proto` "
    "converts it)";
constexpr std::string_view kHeap =
    "a legacy text profile of a heap (`go tool pprof -proto` converts it)";
constexpr std::string_view kContention =
    "a legacy text profile of contention (`go tool pprof -proto` converts it)";
constexpr std::string_view kLegacyCpu =
    "a legacy binary CPU profile, as gperftools writes (`go tool pprof -proto` "
    "converts it)";
constexpr std::string_view kThreadDump =
    "a legacy text profile, a dump of threads (`go tool pprof -proto` converts "
    "it)";

// Of the first line that is neither blank nor a comment.
constexpr auto kTextSignatures = std::to_array<Signature>({
    {"heap profile:", kHeap},
    {"--- contention", kContention},
    {"--- mutex", kContention},
    {"--- heapz", kHeap},
    {"--- threadz", kThreadDump},
    {"--- Thread ", kThreadDump},
    {"heap_v2/",
     "a jemalloc heap profile (`jeprof` reads it, but pprof does not)"},
    {"--- symbol",
     "a symbolized profile for `jeprof` or gperftools' own `pprof`"},
    {"goroutine ", "a text dump of goroutines (ask for it with debug=0)"},
    {"{", "a JSON file"},
    {"<", "an HTML or XML file"},
});

constexpr auto kSignatures = std::to_array<Signature>({
    // The words 0 and 3, of 64 or 32 bits, in either byte order.
    {"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"sv, kLegacyCpu},
    {"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3"sv, kLegacyCpu},
    {"\0\0\0\0\3\0\0\0"sv, kLegacyCpu},
    {"\0\0\0\0\0\0\0\3"sv, kLegacyCpu},
    {"\4\"M\30", "an lz4 file (decompress it first)"},
    {"\2!L\30", "an lz4 file of the legacy kind (`lz4 -d` decompresses it)"},
    {"P*M\30", "a Zstandard file from pzstd (decompress it first)"},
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
});

std::string_view FirstStatement(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  while (true) {
    text.remove_prefix(
        std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!line.starts_with('#')) return line;
    text.remove_prefix(line.size());
  }
}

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

Error TooMany(uint64_t most, std::string_view what) {
  return FileError(
      ErrorKind::kTooLarge,
      Concat({"it has more than the limit of ", Decimal(most), " ", what}));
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
  // A profile often begins with a line feed, and may go on like any text.
  const bool is_text = IsText(bytes);
  const std::string_view line = is_text ? FirstStatement(bytes) : bytes;
  // Go's profiles of counts begin with their own name.
  if (is_text && line.find(" profile: total ") != std::string_view::npos)
    return kCounts;
  for (const Signature& signature : kTextSignatures) {
    if (line.starts_with(signature.prefix)) return signature.description;
  }
  return is_text ? "a text file" : "";
}

}  // namespace plumbline::pprof
