#include "decoders/pclntab/lookup.h"
#include "plumbline/plumbline_pclntab.h"

// NOLINTNEXTLINE(readability-identifier-naming)
struct plumbline_pclntab : plumbline::pclntab::internal::Tables {};

namespace {

void Report(const plumbline::pclntab::Error& fault,
            plumbline_pclntab_error* error) {
  if (error != nullptr) *error = {Name(fault.kind), fault.message, fault.byte};
}

// A failed allocation must not unwind through a caller in another language.
auto WithoutUnwinding(auto work) noexcept { return work(); }

}  // namespace

plumbline_pclntab* plumbline_pclntab_open(const uint8_t* file, size_t size,
                                          plumbline_pclntab_error* error) {
  return WithoutUnwinding([&]() -> plumbline_pclntab* {
    auto table = std::make_unique<plumbline_pclntab>();
    const auto fault = table->module.Open({file, size});
    if (!fault) return table.release();
    Report(*fault, error);
    return nullptr;
  });
}

void plumbline_pclntab_build_index(plumbline_pclntab* table) {
  WithoutUnwinding([&] { table->index.emplace(table->module); });
}

int plumbline_pclntab_lookup(const plumbline_pclntab* table, uint64_t address,
                             plumbline_pclntab_frame* frames, size_t capacity,
                             plumbline_pclntab_error* error) {
  const plumbline::pclntab::Chain chain = table->Lookup(
      address, [=](size_t depth, const plumbline::pclntab::Frame& frame) {
        if (depth >= capacity) return;
        frames[depth] = {frame.function.data(), frame.file.data(),
                         frame.address,         frame.line,
                         frame.start_line,      frame.wrapper};
      });
  if (!chain.error) return static_cast<int>(chain.depth);
  Report(*chain.error, error);
  return -1;
}

void plumbline_pclntab_close(plumbline_pclntab* table) { delete table; }
