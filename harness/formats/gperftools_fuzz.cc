// What is made of a gperftools profile must be a valid pprof one.
#include <cstdlib>

#include "harness/formats/other_formats.h"
#include "oracles/pprof/model.h"
#include "support/text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // The header, and by turns a first stack and the end of the stacks.
  using namespace std::string_literals;
  std::string file = "\0\0\0\0\3\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0"s;
  if (size % 2 == 1)
    file += "\1\0\0\0\1\0\0\0\2\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0001-3"s;
  file += plumbline::AsText({data, size});
  if (!plumbline::harness::ConvertGperftools(file) &&
      !plumbline::oracle::pprof::Decode(file, file.size()).faults.empty()) {
    std::abort();
  }
  return 0;
}
