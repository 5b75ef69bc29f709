#include <gtest/gtest.h>

#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/symbolize/binary.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

// Each instruction ends on a multiple of 16, where the assembler puts it.
void ExpectCalls(const std::string& target, const char* processor,
                 const std::vector<std::string>& calls,
                 const std::vector<std::string>& others) {
  constexpr uint64_t kStart = 0x400000;
  std::string source = ".globl _start; .type _start, %function; _start:\n";
  for (const auto* list : {&calls, &others}) {
    for (const std::string& each : *list)
      source += Format(".skip 16 - (2f - 1f); 1: {}\n2:\n", each);
  }
  const ScratchFolder scratch;
  const std::string path = scratch.path() + "/a";
  MustRun({{"clang", "--target=" + target, processor, "-nostdlib", "-static",
            "-fuse-ld=lld", Format("-Wl,-Ttext={:#x}", kStart), "-o", path,
            scratch.Write("a.s", source + ".size _start, . - _start\n")}},
          60);
  const Binary binary({path}, "");
  for (size_t i = 1; i <= 16 * (calls.size() + others.size()); ++i) {
    EXPECT_EQ(binary.code().FollowsCall(kStart + i),
              i % 16 == 0 && i <= 16 * calls.size())
        << target << " byte " << i;
  }
}

TEST(MachineCode, KnowsEachFormOfCall) {
  ExpectCalls("x86_64-linux-gnu", "-march=x86-64",
              {"call _start", "call *%rax", "call *%r13", "call *(%rax)",
               "call *(%rsp)", "call *8(%rbp)", "call *8(%rsp)",
               "call *800(%rax)", "call *800(%rax,%rbx,8)", "call *8(%rip)",
               "call *8(,%rax,8)", "notrack call *%rdx"},
              {"jmp *%rax", "jmp *8(%rip)", "pushq 8(%rax)",
               ".byte 0xe8, 0, 0, 0, 0x40"});
  ExpectCalls("aarch64-linux-gnu", "-march=armv8.3-a",
              {"bl _start", "blr x9", "blraa x1, x2", "blrabz x3"},
              {"b _start", "br x9", "braa x1, x2", "ret"});
}

}  // namespace
}  // namespace plumbline::harness
