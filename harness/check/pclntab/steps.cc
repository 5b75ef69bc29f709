// Our Go table decoder against Go: stored vectors, and programs that report
// what their own runtime says of every address.
#include "harness/check/step.h"
#include "harness/conform/conform.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "harness/runtime/runtimes.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/pclntab/binary_case.h"
#include "targets/pclntab/runtime_report.h"

namespace plumbline::harness {
namespace {

using targets::pclntab::RuntimeReport;

constexpr double kBuildSeconds = 900;

struct Variant {
  std::string name;
  std::vector<std::string> flags;
  bool cgo = false;
  bool arm64 = false;
  std::string linker;  ///< If it is not the C compiler's usual one.
};

// The first is the quick check's.
std::vector<Variant> Variants() {
  const std::string pie = "-buildmode=pie";
  const std::string external = "-ldflags=-linkmode=external";
  const std::string lld =
      "-ldflags=-s -w -linkmode=external -extldflags=-fuse-ld=lld";
  return {{"stripped", {"-ldflags=-s -w"}},
          {"plain", {}},
          {"PIE", {pie}},
          {"cgo", {external}, true},
          {"cgo PIE", {pie, external}, true},
          {"cgo PIE, lld, stripped", {pie, lld}, true, false, "ld.lld"},
          {"large", {"-tags=large"}},
          {"arm64, stripped", {"-ldflags=-s -w"}, false, true},
          {"arm64, cgo PIE", {pie, external}, true, true}};
}

// Builds the program as `binary`, and runs it.
RuntimeReport BuildAndRun(const Go& go, const Variant& variant,
                          const std::string& binary) {
  const std::string compiler = variant.arm64 ? "aarch64-linux-gnu-gcc" : "gcc";
  const std::string emulator = "qemu-aarch64";
  if (variant.arm64) RequireTool(emulator);
  if (!variant.linker.empty()) RequireTool(variant.linker);
  if (variant.cgo) RequireTool(compiler);

  const std::string source = DataRoot() + "/oracles/pclntab/go";
  Command build = {
      {"sh", source + "/build", RealPath(go.path), binary},
      {variant.cgo ? "CGO_ENABLED=1" : "CGO_ENABLED=0", "CC=" + compiler,
       variant.arm64 ? "GOARCH=arm64" : "GOARCH"},
      source};
  Append(build.argv, variant.flags);
  MustRun(build, kBuildSeconds);
  Command run = {.argv = {binary}, .output_limit = size_t{256} << 20};
  if (variant.arm64)
    run.argv = {emulator, "-L", "/usr/aarch64-linux-gnu", binary};
  return RuntimeReport(MustRun(run, kBuildSeconds).output);
}

void CheckVariant(const Go& go, const Variant& variant, CheckRow& row) {
  ScratchFolder scratch;
  const std::string binary = scratch.path() + "/program";
  const RuntimeReport report = BuildAndRun(go, variant, binary);
  row.count = report.starts().back() - report.starts().front();
  if (const auto differs = report.FirstDifference(AsBytes(ReadFile(binary)))) {
    scratch.Keep();
    row.failures.push_back(
        Format("{}: {}\nplumbline symbolize {} {:#x}", differs->finding.cause,
               differs->finding.detail, ShellQuote(binary), differs->address));
  }
}

void CheckGoTables(CheckContext& context) {
  std::vector<Variant> variants = Variants();
  if (!context.full) variants.resize(1);
  for (const Go& go : context.Gos("Go tables", "PC")) {
    for (const Variant& variant : variants) {
      context.Add({"Go tables: " + variant.name,
                   Format("Go {}'s runtime", go.release), 0, "PC"},
                  [&](CheckRow& row) { CheckVariant(go, variant, row); });
    }
  }
}

void CheckGoVectors(CheckContext& context) {
  CheckStoredCases(
      context, "pclntab", "addresses",
      {"Go tables: vectors", "Go 1.17 to 1.26, recorded", 0, "PC"});
}

RealCases ProgramsOf(const std::string& given) {
  const Go go = ResolveGo(given);
  if (!go.IsSupported())
    throw InputError(Format("--go {}: it is Go {}, not one from 1.17 to 1.27",
                            Printable(given), go.release));
  std::vector<Variant> variants;
  std::vector<std::string> names;
  for (const Variant& each : Variants()) {
    if (each.arm64 || (each.cgo && !FindProgram("gcc")) ||
        (!each.linker.empty() && !FindProgram(each.linker)))
      continue;
    variants.push_back(each);
    names.push_back(each.name);
  }
  const int form = go.minor >= 26   ? 26
                   : go.minor >= 20 ? 20
                                    : std::min(go.minor, 18);
  return {Format("1.{}", form),
          Format("programs built by Go {} ({})", go.release, Join(names, "; ")),
          [=](const RealCases::Sink& sink) {
            const ScratchFolder scratch;
            const std::string binary = scratch.path() + "/program";
            for (const Variant& variant : variants) {
              const RuntimeReport report = BuildAndRun(go, variant, binary);
              targets::pclntab::Answers wanted = report.Sample();
              wanted[report.starts().front() - 1] = {};
              sink(std::make_shared<targets::pclntab::BinaryCase>(
                  AsBytes(ReadFile(binary)), wanted, /*stated=*/true,
                  /*whole=*/true));
            }
          }};
}

const Registered<RealRuntime> kPrograms(
    {"pclntab", "--go", "GO",
     "Also ask about programs that this toolchain builds", ProgramsOf});
const Registered<CheckStep> kGoVectors({"pclntab", 11, 0, CheckGoVectors});
const Registered<CheckStep> kGoTables({"go-tables", 41, 1, CheckGoTables});

}  // namespace
}  // namespace plumbline::harness
