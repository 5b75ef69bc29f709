// The scans that use this processor's vectors: avx2.cc or neon.cc. Call them
// only if CanRunVectors.
#ifndef DECODERS_LINETABLE_VECTOR_SCAN_H_
#define DECODERS_LINETABLE_VECTOR_SCAN_H_

#include "block_scan.h"
#include "formats.h"

#if defined(__x86_64__) && defined(__GNUC__)
#define PLUMBLINE_HAVE_AVX2_PATH 1
#elif defined(__aarch64__) && defined(__ARM_NEON) && defined(__AARCH64EL__)
#define PLUMBLINE_HAVE_NEON_PATH 1
#endif

namespace plumbline::linetable::internal {

/// If it is kScalar, the functions below have no definition.
inline constexpr Path kVectorPath =
#if defined(PLUMBLINE_HAVE_AVX2_PATH)
    Path::kAvx2;
#elif defined(PLUMBLINE_HAVE_NEON_PATH)
    Path::kNeon;
#else
    Path::kScalar;
#endif

/// Whether the processor and the system support these instructions.
bool CanRunVectors();

/// See ScanBlocks.
Scanned ScanBlocksWithVectors(std::span<const uint8_t> bytes, int32_t unit);

/// The line that a table of whole pairs gives `offset`, which is not negative.
/// Nothing if there is no line or an overflow is near: ask the scalar code.
std::optional<int32_t> ScanPairsWithVectors(const Table& table, int32_t offset);

}  // namespace plumbline::linetable::internal

#endif  // DECODERS_LINETABLE_VECTOR_SCAN_H_
