#include "lookup.h"

namespace plumbline::linetable {
namespace {

Path Usable(Path path) {
  return path == internal::BestPath() ? path : Path::kScalar;
}

}  // namespace

Path DefaultPath() noexcept { return internal::BestPath(); }

Result<int32_t> LookupLine(const Table& table, int32_t offset,
                           Path path) noexcept {
  const uint8_t* head = nullptr;
  return internal::Find(table, offset, Usable(path), head);
}

Result<Position> Lookup(const Table& table, int32_t offset,
                        Path path) noexcept {
  const uint8_t* head = nullptr;
  const Result<int32_t> line =
      internal::Find(table, offset, Usable(path), head);
  if (!line.found() || head == nullptr) {
    return {line.status, {line.value}, line.error};  // It has no other field.
  }
  // The entry is valid. Only its fields are wanted, so any line would do.
  internal::Cursor entry{static_cast<size_t>(head - table.bytes.data())};
  internal::LocationFields fields;
  internal::ReadLocation(table.bytes, entry, fields);
  return {Status::kFound, internal::PositionOf(line.value, fields)};
}

}  // namespace plumbline::linetable
