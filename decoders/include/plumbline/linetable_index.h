// Line lookup in constant time, for code objects that are sampled often.
//
//     std::vector<uint8_t> storage(Index::SizeFor(table));
//     const Index index = *Index::Build(table, storage);
//     const Result<int32_t> line = index.LookupLine(offset);
//
// The caller owns the memory, so nothing here allocates.
#ifndef PLUMBLINE_LINETABLE_INDEX_H_
#define PLUMBLINE_LINETABLE_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "plumbline/linetable.h"

namespace plumbline::linetable {

/// A view of storage that Build filled. The storage needs no alignment, holds
/// no pointer, and does not need the table. It is not a file format.
class Index {
 public:
  /// The bytes that Build needs: at most 48 + 40 times the table's size, and on
  /// real tables, on average, less than 64 more than the table's size.
  [[nodiscard]] static size_t SizeFor(const Table& table) noexcept;

  /// Indexes any table, malformed ones too. Nothing if `storage` is too small.
  /// The table must not change during the call.
  [[nodiscard]] static std::optional<Index> Build(
      const Table& table, std::span<uint8_t> storage) noexcept;

  /// `storage` was filled by Build, or is a copy of such.
  explicit Index(const uint8_t* storage) noexcept : storage_(storage) {}

  /// Exactly what linetable::LookupLine gives, errors included.
  [[nodiscard]] Result<int32_t> LookupLine(int32_t offset) const noexcept;

 private:
  const uint8_t* storage_;
};

}  // namespace plumbline::linetable

#endif  // PLUMBLINE_LINETABLE_INDEX_H_
