// A binary as a process had it.
#ifndef HARNESS_SYMBOLIZE_MAPPED_BINARY_H_
#define HARNESS_SYMBOLIZE_MAPPED_BINARY_H_

#include <set>

#include "harness/symbolize/binary.h"
#include "harness/symbolize/names.h"

namespace plumbline::harness {

struct MappingChoice {
  std::vector<bool> ours;    ///< For each mapping, whether it is of the binary.
  bool by_build_id = false;  ///< Otherwise only its name or place says so.
  std::string other_name;    ///< Its file, if only its place says so.
  std::string
      foreign_id;  ///< Its build id, if of a kind that the binary lacks.
};

/// By build id, or else by file name, or else the main program's. Throws
/// InputError if there is none, or that one has another build id.
MappingChoice ChooseMappings(const Binary& binary,
                             const std::vector<pprof::MappedFile>& mappings);

std::vector<pprof::MappedFile> MappingsOf(const pprof::Profile& profile);

/// For each Location that is in the binary, its address as linked. That is 0
/// for one in its mapping where it has no code.
std::vector<std::optional<uint64_t>> LinkedAddresses(
    const pprof::Profile& profile, const Binary& binary,
    const MappingChoice& choice);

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
  bool Spells(std::string_view name, std::string_view function) override {
    const std::string symbol(function);
    return name == function ||
           CompareName(std::string(name), {symbol, symbol}) != Match::kNo;
  }

  /// From now on it knows nothing of that PC.
  void Disown(uint64_t pc) { disowned_.insert(pc); }

 private:
  std::set<uint64_t> disowned_;
  Binary& binary_;
  pprof::MappedFile mapping_;
  std::vector<SourceFrame> chain_;  // At `address_`.
  std::optional<uint64_t> address_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_MAPPED_BINARY_H_
