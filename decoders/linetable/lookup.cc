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
  internal::LocationFields fields;
  return internal::Find(table, offset, Usable(path), fields);
}

Result<Position> Lookup(const Table& table, int32_t offset,
                        Path path) noexcept {
  internal::LocationFields fields;
  const Result<int32_t> line =
      internal::Find(table, offset, Usable(path), fields);
  if (!line.found() || fields.form == Form::kNoLine) {
    return {line.status, {line.value}, line.error};  // It has no other field.
  }
  return {Status::kFound, internal::PositionOf(line.value, fields)};
}

}  // namespace plumbline::linetable
