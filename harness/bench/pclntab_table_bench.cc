// Against debug/gosym, on Go's own compiler, which is about 25 MB.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "harness/bench/bench.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "oracles/choices.h"
#include "oracles/pclntab/model.h"
#include "plumbline/pclntab.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"

namespace plumbline::bench {
namespace {

void Open(pclntab::Table& table, ByteView file) {
  if (const auto error = table.Open(file)) throw Mismatch(error->message);
}

// From the path, as gosym's time includes reading its section.
Cost TimeOpening(const std::string& path, size_t size) {
  return Timed(1, [&] {
    const int fd = open(path.c_str(), O_RDONLY);
    void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
    pclntab::Table table;
    Open(table, {static_cast<const uint8_t*>(bytes), size});
    munmap(bytes, size);
    close(fd);
  });
}

void AgainstGosym(const Measure& measure) {
  const harness::ScratchFolder scratch;
  const std::string go = Runtime("go-1.26") + "/bin/go";
  const std::string peer = scratch.path() + "/gosym";
  harness::MustRun({{go, "build", "-buildvcs=false", "-o", peer, "./gosym"},
                    {"GOROOT", "CGO_ENABLED=0"},
                    harness::DataRoot() + "/oracles/pclntab/go"},
                   600);
  const std::string path =
      std::string(Trim(OutputOf({go, "env", "GOTOOLDIR"}))) + "/compile";
  const std::string file = ReadFile(path);
  pclntab::Table table;
  Open(table, AsBytes(file));

  const std::vector<uint64_t> entries =
      oracle::pclntab::Model(AsBytes(file)).entries();
  std::array<pclntab::Frame, 64> frames;
  std::vector<uint64_t> addresses;
  for (oracle::Random random(15); addresses.size() < 200'000;) {
    const uint64_t address =
        entries.front() + random.Below(entries.back() - entries.front());
    if (table.Lookup(address, frames).depth > 0 && frames[0].line > 0)
      addresses.push_back(address);
  }
  const std::string list = scratch.Write(
      "addresses",
      {reinterpret_cast<const char*>(addresses.data()), 8 * addresses.size()});
  const auto gosym = [&] {
    return ParseJson(OutputOf({peer, path, list}), "gosym");
  };
  const auto lines = gosym()["lines"].Integer<int64_t>();
  const auto count = static_cast<double>(addresses.size());

  const auto ours = [&] {
    return Timed(count, [&] {
      int64_t sum = 0;
      for (const uint64_t address : addresses) {
        if (table.Lookup(address, frames).depth > 0) sum += frames[0].line;
      }
      if (sum != lines) throw Mismatch("gosym gave other lines");
    });
  };
  const Side one_frame = {"gosym's PCToLine", [&] {
                            return Cost{gosym()["lookups"].Real(), count};
                          }};
  measure({"Go table, whole chain",
           "lookup",
           {"Table::Lookup", ours},
           one_frame,
           1.5});
  const double before = HeapInUse();
  table.BuildIndex();
  const double share =
      (HeapInUse() - before) / static_cast<double>(file.size());
  measure({"Go table, with an index",
           "lookup",
           {"Table::Lookup", ours},
           one_frame,
           10,
           std::nullopt,
           {{"the index's size over the file's", share, 2}}});
  measure(
      {Format("Go table, opening {} MB", file.size() / 1'000'000),
       "file",
       {"Table::Open", [&] { return TimeOpening(path, file.size()); }},
       {"gosym's NewTable", [&] { return Cost{gosym()["opening"].Real()}; }},
       3});
}

const Registered<Benchmark> kGosym({"pclntab/gosym",
                                    {"go-1.26"},
                                    AgainstGosym});

}  // namespace
}  // namespace plumbline::bench
