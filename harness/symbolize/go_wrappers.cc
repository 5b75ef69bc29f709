#include "harness/symbolize/go_wrappers.h"

#include <algorithm>
#include <array>

namespace plumbline::harness {

// Written by hand, but marked as wrappers so that tracebacks leave them out.
constexpr auto kGoRuntimeWrappers = std::to_array<std::string_view>(
    {"reflect.callMethod", "reflect.callReflect", "runtime.deferCallSave",
     "runtime.deferreturn", "runtime.reflectcallSave",
     "runtime.runOpenDeferFrame"});

// Go 1.17 sets no DW_AT_trampoline, and no release sets it on a wrapper that
// was itself inlined. Those are known by what the compiler calls them.
bool IsNamedAsGoWrapper(const SourceFrame& frame) {
  const std::string_view name = frame.name;
  const std::string_view stem =
      name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool instantiates = Contains(name, "[") && !Contains(name, "go.shape");
  return frame.file.ends_with(kGenerated) || name.ends_with("-fm") ||
         stem.ends_with("·dwrap·") || stem.ends_with(".deferwrap") ||
         stem.ends_with(".gowrap") || instantiates ||
         std::count(kGoRuntimeWrappers.begin(), kGoRuntimeWrappers.end(),
                    name) > 0;
}

}  // namespace plumbline::harness
