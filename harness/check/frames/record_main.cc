// For oracles/frames/record.py: frames_record PYTHON SEED_PREFIX [PATH...]
// prints the interpreter's recordings, with each PATH blotted out. It writes a
// seed for each way in which our walker refuses a stepped state.
#include <algorithm>

#include "harness/check/frames/real_memory.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/frames/image.h"
#include "targets/frames/real_memory.h"

namespace plumbline::harness {
namespace {

// CPython holds paths as bytes and as wide characters, and freed memory has
// pieces of them.
Bytes Blotted(const Bytes& page, std::span<char*> paths) {
  constexpr size_t kPiece = 5;
  Bytes blotted = page;
  for (const std::string_view path : paths) {
    for (size_t start = 0; start + kPiece <= path.size(); ++start) {
      for (const size_t width : {1, 4}) {
        std::string piece(kPiece * width, '\0');
        for (size_t i = 0; i < kPiece; ++i) piece[i * width] = path[start + i];
        for (size_t at = 0;
             (at = AsText(page).find(piece, at)) != std::string::npos; ++at) {
          for (size_t i = 0; i < kPiece; ++i) blotted[at + i * width] = '_';
        }
      }
    }
  }
  return blotted;
}

void WriteSeed(const targets::frames::RealMemory& real,
               const std::string& prefix) {
  targets::frames::Pages pages;
  for (const auto& [address, page] : real.pages) pages.Put(address, *page);
  frames::Recorder recorder(pages, real.runtime);
  std::string why_not;
  frames::Walker walker(LayoutOf(recorder, real.runtime, why_not).value(),
                        real.runtime.address);
  if (const auto fault = walker.Walk(recorder).threads.at(0).fault) {
    WriteFileAtomically(prefix + Name(fault->kind),
                        AsText(Serialize(std::move(recorder).Finish())));
  }
}

void PrintRecordings(int argc, char** argv) {
  auto all = RecordPython(ResolvePython(argv[1]));
  for (targets::frames::RealMemory& real : all) {
    for (auto& [address, page] : real.pages)
      page = std::make_shared<const Bytes>(
          Blotted(*page, {argv + 3, argv + argc}));
    WriteSeed(real, argv[2]);
  }
  Print(AsText(targets::frames::PackRecordings(all)));
}

}  // namespace
}  // namespace plumbline::harness

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  plumbline::harness::PrintRecordings(argc, argv);
}
