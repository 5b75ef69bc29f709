// How the cost of a lookup and of an index grows with a table's size.
#include "harness/bench/bench.h"
#include "oracles/choices.h"
#include "oracles/linetable/generator.h"
#include "plumbline/plumbline.h"
#include "support/text.h"

namespace plumbline::bench {
namespace {

// Looks up the last offset, then builds the index, on many tables of this size.
Side Tables(const std::string& name, int python, size_t entries) {
  namespace generator = oracle::linetable;
  oracle::Random random(entries);
  std::vector<Bytes> tables;
  for (size_t i = 0; i < 20'000 / entries; ++i) {
    tables.push_back(Generate(python, generator::Scale::kPlausible,
                              generator::Harm::kNever, entries, random)
                         .table);
  }
  return {
      name, [=] {
        double bytes = 0;
        for (const Bytes& table : tables)
          bytes += static_cast<double>(table.size());
        size_t memory = 0;
        Cost cost = Timed(bytes, [&] {
          for (const Bytes& table : tables) {
            Bytes index(plumbline_index_build(python, table.data(),
                                              table.size(), 1, nullptr, 0));
            memory += plumbline_index_build(python, table.data(), table.size(),
                                            1, index.data(), index.size());
            if (plumbline_lookup_line(python, table.data(), table.size(), 1,
                                      INT32_MAX, nullptr) !=
                plumbline_index_lookup_line(index.data(), INT32_MAX, nullptr)) {
              throw Mismatch("the index and the scan disagree");
            }
          }
        });
        cost.bytes = static_cast<double>(memory);
        return cost;
      }};
}

// Every entry has a delta of three bytes, at which the block scan stops.
Side Unskippable(const std::string& name, size_t entries) {
  Bytes table;
  for (size_t i = 0; i < entries; ++i) {
    table.insert(table.end(), {0xe8, static_cast<uint8_t>(64 + i % 2), 64, 1});
  }
  return {name, [=] {
            return Timed(static_cast<double>(entries), [&] {
              if (plumbline_lookup_line(312, table.data(), table.size(), 1,
                                        INT32_MAX,
                                        nullptr) != PLUMBLINE_NOT_COVERED) {
                throw Mismatch("the table should end before the offset");
              }
            });
          }};
}

void Growth(const Measure& measure) {
  measure({"Line table that defeats the block scan, 10 times the size", "entry",
           Unskippable("10 times", 100'000),
           Unskippable("the usual size", 10'000), 0.5});
  measure({"Line table, 10 times the size", "byte",
           Tables("10 times", 312, 2000), Tables("the usual size", 312, 200),
           0.5, 0.5});
}

const Registered<Benchmark> kGrowth({"linetable/growth", {}, Growth});

}  // namespace
}  // namespace plumbline::bench
