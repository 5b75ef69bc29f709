// The scans that need AVX2. Call them only if CanRunAvx2.
#ifndef DECODERS_LINETABLE_AVX2_H_
#define DECODERS_LINETABLE_AVX2_H_

#include "block_scan.h"
#include "formats.h"

#if defined(__x86_64__) && defined(__GNUC__)
#define PLUMBLINE_HAVE_AVX2_PATH 1
#else
#define PLUMBLINE_HAVE_AVX2_PATH 0
#endif

namespace plumbline::linetable::internal {

/// If not, the functions below have no definition.
inline constexpr bool kHaveAvx2Path = PLUMBLINE_HAVE_AVX2_PATH != 0;

/// Whether the processor and the system support these instructions.
bool CanRunAvx2();

/// See ScanBlocks.
Hit ScanBlocksWithAvx2(std::span<const uint8_t> bytes, Cursor& cursor,
                       int32_t offset);

/// The line that a table of whole pairs gives `offset`, which is not negative.
/// Nothing if there is no line or an overflow is near: ask the scalar code.
std::optional<int32_t> ScanPairsWithAvx2(const Table& table, int32_t offset);

}  // namespace plumbline::linetable::internal

#endif  // DECODERS_LINETABLE_AVX2_H_
