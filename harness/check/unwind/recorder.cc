#include "harness/check/unwind/recorder.h"

#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/utsname.h>

#include "harness/process/scratch.h"
#include "harness/process/stepper.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "harness/tools/stacks/unwinder.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

namespace native = oracle::unwind;

constexpr double kPatienceSeconds = 120;
constexpr uint64_t kMostNativeSteps = 2'000'000;
// So that the C library takes the same paths on any processor.
constexpr const char* kPlainProcessor =
    "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX,-AVX2,-AVX512F,-AVX512VL,-BMI2,-ERMS,"
    "-FSRM,-RTM,-SSSE3,-SSE4_1,-SSE4_2,-XSAVE,-XSAVEC,-AVX_Fast_Unaligned_Load";

void BuildNativeProgram(const std::string& compiler,
                        const std::string& folder) {
  const std::string sources = DataRoot() + "/oracles/unwind/program/";
  const auto compile = [&](const std::vector<std::string>& arguments) {
    Command command = {{compiler, "-O2", "-U_FORTIFY_SOURCE"}, {}, folder};
    Append(command.argv, arguments);
    MustRun(command, kPatienceSeconds);
  };
  compile({"-fno-omit-frame-pointer", "-DCONSTRUCTS=with_rbp", "-c",
           sources + "constructs.cc", "-o", "with.o"});
  compile({"-fomit-frame-pointer", "-DCONSTRUCTS=without_rbp", "-c",
           sources + "constructs.cc", "-o", "without.o"});
  compile({"-fno-omit-frame-pointer", sources + "main.cc",
           sources + "by_hand.s", "with.o", "without.o", "-Wl,-z,lazy", "-o",
           "program"});
}

void ReadChild(pid_t pid, uint64_t address, std::span<uint8_t> out) {
  const iovec local = {out.data(), out.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const iovec remote = {reinterpret_cast<void*>(address), out.size()};
  if (process_vm_readv(pid, &local, 1, &remote, 1, 0) != std::ssize(out))
    throw Unavailable(Format("cannot read our own child at {:#x}", address));
}

// The kernel's library becomes a file like the others.
std::string MapsWithSavedVdso(pid_t pid, const ScratchFolder& folder) {
  std::string maps;
  const std::string live = ReadFile(Format("/proc/{}/maps", pid));
  for (const std::string_view line : SplitLines(live)) {
    if (!line.ends_with("[vdso]")) {
      maps += Format("{}\n", line);
      continue;
    }
    const std::vector<std::string_view> words = Split(line, " -");
    const uint64_t start = ParseHex(words[0]).value();
    Bytes code(ParseHex(words[1]).value() - start);
    ReadChild(pid, start, code);
    const std::string path = folder.Write("vdso.so", AsText(code));
    struct stat file = {};
    stat(path.c_str(), &file);
    maps += Format("{}-{} r-xp 00000000 00:00 {} {}\n", words[0], words[1],
                   file.st_ino, path);
  }
  return maps;
}

std::vector<native::State> StatesOf(Subprocess& child, uint64_t entry) {
  Stepper stepper(child.pid());
  child.Send("\n");
  std::optional<native::ShadowStack> shadow;
  for (uint64_t step = 0; step < kMostNativeSteps; ++step) {
    const bool signalled = stepper.Step();
    const Registers registers =
        RegistersOf({.registers = stepper.Registers()}).value();
    if (!shadow) {
      if (registers[native::kRip] == entry)
        shadow.emplace(registers, std::bind_front(ReadChild, child.pid()));
    } else if (!shadow->Follow(registers, signalled)) {
      return std::move(shadow->states);
    }
  }
  throw InputError("our stepped program does not end");
}

std::string InstructionAt(native::Tables& tables, uint64_t address) {
  if (!FindProgram("objdump")) return tables.NameOf(address);
  const uint64_t linked = tables.LinkedAddress(address);
  const Completed run = Run({{"objdump", "-d", "--no-show-raw-insn",
                              Format("--start-address={}", linked),
                              Format("--stop-address={}", linked + 15),
                              tables.MappingAt(address)->path}},
                            kPatienceSeconds);
  std::string_view text = run.output;
  text.remove_prefix(std::min(text.find(":\t") + 2, text.size()));
  return Format("{}: {}", tables.NameOf(address),
                Join(Split(TakeLine(text), " \t"), " "));
}

}  // namespace

std::shared_ptr<targets::unwind::Recording> RecordNativeProgram(
    const std::string& compiler) {
  utsname system = {};
  uname(&system);
  if (std::string_view(system.machine) != "x86_64")
    throw Unavailable("native unwinders can be judged only on x86-64");
  if (!FindProgram(compiler)) return nullptr;
  const auto folder = std::make_shared<ScratchFolder>();
  try {
    BuildNativeProgram(compiler, folder->path());
  } catch (const InputError& error) {
    throw InputError(
        Format("{}\nTo leave {} out, name the other with --versions.",
               error.what(), compiler));
  }
  Subprocess child(
      {{"env", "-i", kPlainProcessor, "./program"}, {}, folder->path()});
  const std::optional<uint64_t> entry =
      ParseHex(child.ReadLine(Now() + kPatienceSeconds).value_or(""));
  if (!entry)
    throw InputError(Format("our program, built by {}, did not run:\n{}",
                            compiler, PrintableLines(child.TakeErrors())));
  auto recording = std::make_shared<targets::unwind::Recording>(
      MapsWithSavedVdso(child.pid(), *folder));
  recording->states = StatesOf(child, *entry);
  recording->disassemble = [folder, &tables = recording->tables](uint64_t at) {
    folder->Keep();
    return InstructionAt(tables, at);
  };
  return recording;
}

}  // namespace plumbline::harness
