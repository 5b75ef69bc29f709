// Finds a binary's DWARF, in however many files it is.
#ifndef HARNESS_SYMBOLIZE_DEBUG_FILES_H_
#define HARNESS_SYMBOLIZE_DEBUG_FILES_H_

#include <elfutils/libdwfl.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline::harness {

Elf_Scn* SectionNamed(Elf* elf, std::string_view name);

class DebugFiles {
 public:
  /// `folders` are the user's, which libdwfl searches too.
  DebugFiles(Dwfl_Module* module, const std::string& binary,
             std::vector<std::string> folders);

  /// Null if there is none that can be used.
  [[nodiscard]] Dwarf* dwarf() const { return dwarf_; }
  [[nodiscard]] Dwarf_Addr bias() const { return bias_; }

  /// Why some or all of the DWARF that it was built with is out of reach.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  [[nodiscard]] std::optional<std::string> Find(
      const std::string& name, const std::string& build_folder) const;
  Elf* Open(const std::string& path);
  Dwarf* Read(Elf* elf);
  void ExplainAbsence(Dwfl_Module* module);
  void FindCommonFile();
  void FindSplitUnits(const std::string& binary);

  std::string holder_;  // The file that has the DWARF.
  std::vector<std::string> folders_;
  Dwarf* dwarf_ = nullptr;
  Dwarf_Addr bias_ = 0;
  std::string problem_;
  std::vector<std::shared_ptr<void>> opened_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_DEBUG_FILES_H_
