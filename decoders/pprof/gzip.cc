#include "decoders/pprof/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <span>

#include "decoders/pprof/errors.h"

namespace plumbline::pprof {
namespace {

constexpr int kGzipWindowBits = 16 + MAX_WBITS;
constexpr int kDefaultMemoryLevel = 8;
constexpr size_t kScratchSize = size_t{32} << 10;
// Real profiles shrink to about a third.
constexpr uint64_t kHighestUsualRatio = 8;

using StreamCloser = std::unique_ptr<z_stream, int (*)(z_streamp)>;

// zlib counts in 32 bits, so it is handed larger buffers piece by piece.
uInt Piece(size_t size) {
  return static_cast<uInt>(std::min<size_t>(size, size_t{1} << 30));
}

// Calls `step` once, and moves `in` past what it read. Gives zlib's status.
int Pump(z_stream& stream, int (*step)(z_streamp, int), int flush,
         std::string_view& in, std::span<char> out, size_t& written) {
  stream.next_in = reinterpret_cast<const Bytef*>(in.data());
  stream.avail_in = Piece(in.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = Piece(out.size());
  const int status = step(&stream, flush);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  in.remove_prefix(Piece(in.size()) - stream.avail_in);
  written = Piece(out.size()) - stream.avail_out;
  return status;
}

// Fills `kept` with as much as fits, and only counts the rest.
std::optional<Error> Inflate(std::string_view bytes, uint64_t max_size,
                             std::span<char> kept, uint64_t& size) {
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  const StreamCloser closer(&stream, inflateEnd);
  std::array<char, kScratchSize> scratch;
  std::string_view rest = bytes;
  const auto fault = [&](ErrorKind kind, const std::string& reason) {
    return FileError(
        kind, Concat({"gzip data at byte ", Decimal(bytes.size() - rest.size()),
                      ": ", reason}));
  };
  for (size = 0;;) {
    size_t written = 0;
    const int status =
        Pump(stream, inflate, Z_NO_FLUSH, rest,
             size < kept.size() ? kept.subspan(size) : scratch, written);
    size += written;
    if (size > max_size) return TooLarge(max_size);
    if (status == Z_STREAM_END) {
      if (rest.empty()) return std::nullopt;
      if (!IsGzip(rest)) {
        return fault(ErrorKind::kBadGzip, "other bytes follow its end");
      }
      inflateReset(&stream);
    } else if (status == Z_BUF_ERROR) {
      return fault(ErrorKind::kTruncated, "the file is cut short");
    } else if (status != Z_OK) {
      return fault(ErrorKind::kBadGzip, stream.msg);
    }
  }
}

// What the last member says of its size. It may lie, and may be one of many.
uint64_t ClaimedSize(std::string_view bytes) {
  uint64_t size = 0;
  for (size_t i = 1; i <= std::min(bytes.size(), sizeof(uint32_t)); ++i) {
    size = size << 8 | static_cast<uint8_t>(bytes[bytes.size() - i]);
  }
  return std::min(size, bytes.size() * kHighestUsualRatio);
}

}  // namespace

bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

std::optional<Error> Gunzip(std::string_view bytes, uint64_t max_size,
                            std::string& plain) {
  // A profile of the usual size takes one pass. A larger one is measured first,
  // so that one past the limit is never held.
  plain.resize(std::min(ClaimedSize(bytes), max_size / 16));
  uint64_t size = 0;
  if (auto error = Inflate(bytes, max_size, plain, size)) return error;
  const bool whole = size <= plain.size();
  plain.resize(size);
  return whole ? std::nullopt : Inflate(bytes, max_size, plain, size);
}

std::string Gzip(std::string_view plain) {
  z_stream stream{};
  // Go's runtime also writes its profiles at the fastest level.
  const int status =
      deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits,
                   kDefaultMemoryLevel, Z_DEFAULT_STRATEGY);
  if (status != Z_OK) throw std::bad_alloc();
  const StreamCloser closer(&stream, deflateEnd);
  std::array<char, kScratchSize> scratch;
  std::string bytes;
  for (bool done = false; !done;) {
    size_t written = 0;
    done = Pump(stream, deflate, plain.empty() ? Z_FINISH : Z_NO_FLUSH, plain,
                scratch, written) == Z_STREAM_END;
    bytes.append(scratch.data(), written);
  }
  return bytes;
}

}  // namespace plumbline::pprof
