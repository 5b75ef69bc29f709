// A binary as a process had it.
#ifndef HARNESS_SYMBOLIZE_MAPPED_BINARY_H_
#define HARNESS_SYMBOLIZE_MAPPED_BINARY_H_

#include "harness/symbolize/binary.h"
#include "harness/symbolize/names.h"

namespace plumbline::harness {

struct MappingChoice {
  std::vector<bool> ours;    ///< For each mapping, whether it is of the binary.
  bool by_build_id = false;  ///< Otherwise only its name or place says so.
  std::string
      foreign_id;  ///< Its build id, if of a kind that the binary lacks.
};

/// By build id, or else by file name, or else the first. Throws InputError if
/// that one has another build id.
MappingChoice ChooseMappings(const Binary& binary,
                             const std::vector<pprof::MappedFile>& mappings);

std::vector<pprof::MappedFile> MappingsOf(const pprof::Profile& profile);

/// In a process that loaded it where it was linked.
std::vector<pprof::MappedFile> MappingsAsLinked(const Binary& binary);

/// Takes PCs in one mapping. A mapping with no bounds takes them as linked.
class MappedBinary : public inlining::Symbolizer {
 public:
  MappedBinary(Binary& binary, pprof::MappedFile mapping)
      : binary_(binary), mapping_(std::move(mapping)) {}

  std::optional<inlining::Symbol> Symbolize(inlining::Site site) override;
  std::string ReadableName(std::string_view function) override {
    return Demangle(std::string(function));
  }

 private:
  Binary& binary_;
  pprof::MappedFile mapping_;
  std::vector<SourceFrame> chain_;  // At `address_`.
  std::optional<uint64_t> address_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_MAPPED_BINARY_H_
