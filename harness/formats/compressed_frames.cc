#include <lz4frame.h>
#include <zstd.h>

#include <cstring>
#include <memory>
#include <span>

#include "harness/formats/formats.h"
#include "harness/process/interrupt.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

struct Advance {
  size_t read = 0;
  size_t written = 0;
  bool ends_frame = false;
  const char* error = nullptr;
};

struct Zstandard {
  static constexpr const char* kName = "zstd";
  static constexpr std::string_view kMagic = "\x28\xb5\x2f\xfd";

  // For `zstd --long`. No more of the window is touched than is written.
  Zstandard() {
    ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, 31);
  }

  Advance Step(std::string_view in, std::span<char> out) const {
    ZSTD_inBuffer source = {in.data(), in.size()};
    ZSTD_outBuffer target = {out.data(), out.size()};
    const size_t code = ZSTD_decompressStream(context.get(), &target, &source);
    return {source.pos, target.pos, code == 0,
            ZSTD_isError(code) != 0 ? ZSTD_getErrorName(code) : nullptr};
  }

  std::shared_ptr<ZSTD_DCtx> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

struct Lz4 {
  static constexpr const char* kName = "lz4";
  static constexpr std::string_view kMagic = "\x04\x22\x4d\x18";

  Lz4() {
    LZ4F_dctx* made = nullptr;
    LZ4F_createDecompressionContext(&made, LZ4F_VERSION);
    context.reset(made, LZ4F_freeDecompressionContext);
  }

  Advance Step(std::string_view in, std::span<char> out) const {
    size_t read = in.size();
    size_t written = out.size();
    const size_t code = LZ4F_decompress(context.get(), out.data(), &written,
                                        in.data(), &read, nullptr);
    return {read, written, code == 0,
            LZ4F_isError(code) != 0 ? LZ4F_getErrorName(code) : nullptr};
  }

  std::shared_ptr<LZ4F_dctx> context;
};

// Keeps the result in `plain` for as long as it is within `most_kept`.
template <typename Codec>
std::optional<pprof::Error> Expand(std::string_view bytes, uint64_t max_size,
                                   uint64_t most_kept, std::string& plain,
                                   uint64_t& size) {
  using pprof::ErrorKind;
  const Codec codec;
  std::string piece(size_t{1} << 16, '\0');
  size_t place = 0;
  const auto fault = [&](ErrorKind kind, const char* reason) {
    return pprof::Error{.kind = kind,
                        .message = Format("{} data at byte {}: {}",
                                          Codec::kName, place, reason)};
  };
  plain.clear();
  for (size = 0;;) {
    ThrowIfInterrupted();
    const Advance step = codec.Step(bytes.substr(place), piece);
    if (step.error != nullptr)
      return fault(ErrorKind::kBadEncoding, step.error);
    place += step.read;
    size += step.written;
    if (size > max_size) {
      return pprof::Error{
          .kind = ErrorKind::kTooLarge,
          .message = Format(
              "the uncompressed profile is larger than the limit of {} bytes",
              max_size)};
    }
    if (size <= most_kept) plain.append(piece, 0, step.written);
    if (step.ends_frame && place == bytes.size()) return std::nullopt;
    if (step.read + step.written == 0)
      return fault(ErrorKind::kTruncated, "the file is cut short");
  }
}

// A large profile is measured first, so that one past the limit is never held.
template <typename Codec>
std::optional<pprof::Error> ExpandAll(std::string& bytes, uint64_t max_size) {
  std::string plain;
  uint64_t size = 0;
  auto error = Expand<Codec>(bytes, max_size, max_size / 16, plain, size);
  if (!error && size > plain.size()) {
    plain.reserve(size);
    error = Expand<Codec>(bytes, max_size, size, plain, size);
  }
  bytes = std::move(plain);
  return error;
}

}  // namespace

std::optional<pprof::Error> ExpandFrames(std::string& bytes,
                                         uint64_t max_size) {
  // Both formats have the same skippable frames. pzstd starts with one.
  std::string_view first = bytes;
  while (first.size() >= 8 && (first[0] & 0xf0) == 0x50 &&
         first.substr(1, 3) == "\x2a\x4d\x18") {
    uint32_t size = 0;
    std::memcpy(&size, &first[4], sizeof size);
    first.remove_prefix(std::min(first.size(), size_t{8} + size));
  }
  if (first.starts_with(Zstandard::kMagic))
    return ExpandAll<Zstandard>(bytes, max_size);
  if (first.starts_with(Lz4::kMagic)) return ExpandAll<Lz4>(bytes, max_size);
  return std::nullopt;
}

}  // namespace plumbline::harness
