#include <elf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "cli/tests/run_plumbline.h"
#include "harness/probe/parked_program.h"
#include "plumbline/frames_snapshot.h"
#include "targets/frames/checks.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::cli {
namespace {

using oracle::frames::Stacks;

const std::string kSnapshots = PLUMBLINE_SOURCE_DIR "/corpus/frames/snapshots";

Stacks Parse(const std::string& text) {
  return targets::frames::StacksFromJson(ParseJson(text, "output"));
}

void ExpectStacks(Words words, const Stacks& truth) {
  words.insert(words.begin(), {"stacks", "--json"});
  const Outcome run = RunPlumbline(words);
  ASSERT_EQ(run.status, 0) << run.errors;
  const auto finding = targets::frames::CheckEqual(Parse(run.output), truth);
  EXPECT_FALSE(finding) << finding->detail;
}

void ExpectRefusal(Words words, const std::string& phrase) {
  words.insert(words.begin(), "stacks");
  EXPECT_SAYS(RunPlumbline(words), 2, phrase);
}

TEST(Stacks, EachSnapshotEqualsItsInterpretersReport) {
  const Words files = ListFiles(kSnapshots, ".snapshot");
  EXPECT_EQ(files.size(), frames::Layouts().size());
  for (const std::string& file : files) {
    ExpectStacks({"--snapshot", file},
                 Parse(ReadFile(file.substr(0, file.rfind('.')) + ".json")));
  }
}

TEST(Stacks, ADamagedStackIsPrintedAndIsAFinding) {
  std::string file = ReadFile(kSnapshots + "/3.12.snapshot");
  file[file.find("__getattr__")] = '\xff';
  const Outcome run = RunPlumbline({"stacks", "--snapshot", "-"}, file);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.output, HasSubstr("Not whole: a name is not a valid string"));
  EXPECT_THAT(run.output, HasSubstr("function (caf\\udce9.py:3)"));
}

TEST(Stacks, RecordsToStandardOutputAlone) {
  const std::string file = ReadFile(kSnapshots + "/3.12.snapshot");
  const Outcome run =
      RunPlumbline({"stacks", "--snapshot", "-", "--record", "-"}, file);
  std::string why_not;
  EXPECT_TRUE(frames::ParseSnapshot(AsBytes(run.output), why_not).value() ==
              frames::ParseSnapshot(AsBytes(file), why_not));
  EXPECT_TRUE(run.errors.starts_with("Python 3.12")) << run.errors;
}

TEST(Stacks, SaysWhyItCannotRun) {
  const std::string text = kSnapshots + "/3.12.json";
  ExpectRefusal({}, "give one of --pid, --core and --snapshot");
  ExpectRefusal({"--pid", "2147483647"}, "does not exist, or has exited");
  ExpectRefusal({"--snapshot", text}, "not a Plumbline snapshot");
  ExpectRefusal({"--native", "--snapshot", kSnapshots + "/3.12.snapshot"},
                "recorded without it");
  ExpectRefusal({"--core", text}, "not an ELF file");
  ExpectRefusal({"--core", kPlumbline}, "an ELF file, but not a core");
  ExpectRefusal({"--core", kSnapshots}, "not a regular file");
}

class RealStacks : public WithPython {
 protected:
  harness::ParkedProgram Park() {
    return {python_, {{"short", "#\n(lambda: park())()\n"}}};
  }
};

TEST_F(RealStacks, LiveAndRecorded) {
  harness::ParkedProgram program = Park();
  const std::string pid = std::to_string(program.process().pid());
  const std::string file = Path("recorded");
  ExpectStacks({"--pid", pid, "--nonblocking"}, program.report());
  ExpectStacks({"--pid", pid, "--record", file}, program.report());
  ExpectStacks({"--snapshot", file}, program.report());
}

// From now on, that system call fails for this thread and its children.
bool Forbid(uint32_t call) {
  sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter = {std::size(rules), rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

TEST_F(RealStacks, CheckSkipsLiveStepsWhereReadingIsForbidden) {
  std::thread([&] {
    if (!Forbid(SYS_process_vm_readv)) GTEST_SKIP() << "no seccomp here";
    const Outcome run =
        RunPlumbline({"check", "--python", python_.path, "--only=snapshots",
                      "--only=stacks", "--only=steps", "--only=torn"});
    EXPECT_EQ(run.status, 0) << run.errors;
    EXPECT_THAT(run.output, HasSubstr("Skipped live stacks: no permission"));
    EXPECT_THAT(run.output, HasSubstr("1 passed, 0 failed, 3 skipped"));
  }).join();
}

TEST_F(RealStacks, AProcessWhoseMainThreadHasExited) {
  harness::Subprocess child({{python_.path, "-c",
                              "import ctypes, threading, time\n"
                              "def survivor(): time.sleep(300)\n"
                              "threading.Thread(target=survivor).start()\n"
                              "time.sleep(0.5)\n"
                              "ctypes.CDLL(None).pthread_exit(0)"}});
  const std::string pid = std::to_string(child.pid());
  while (Exists("/proc/" + pid + "/exe")) usleep(10'000);
  const Outcome run = RunPlumbline({"stacks", "--pid", pid});
  EXPECT_THAT(run.output, HasSubstr("survivor (<string>:2)")) << run.errors;
}

TEST_F(RealStacks, WholeMovedAndCutCores) {
  harness::ParkedProgram program = Park();
  const std::string core = program.AbortWithCore().value_or("");
  if (core.empty()) GTEST_SKIP() << "the kernel writes no core here";
  ExpectStacks({"--core", core}, program.report());
  EXPECT_EQ(RunPlumbline({"stacks", "--core", "-"}, ReadFile(core)).output,
            RunPlumbline({"stacks", "--core", core}).output);
  ExpectRefusal({"--core", core, "--record", core}, "would overwrite");

  // To move the interpreter's files, rename them inside the core's notes.
  std::string bytes = ReadFile(core);
  Words words = {"--core", core};
  for (const std::string_view name : {"/bin/python", "/libpython"}) {
    for (size_t at = 0; (at = bytes.find(name, at)) < 16384; ++at) {
      const std::string path = bytes.c_str() + bytes.rfind('\0', at) + 1;
      bytes[at + 1] = 'X';
      if (Exists(path)) words.insert(words.end(), {"--binary", path});
    }
  }
  std::string foreign = bytes;
  foreign[offsetof(Elf64_Ehdr, e_machine)] = EM_PPC64;
  WriteFileAtomically(core, foreign, Durability::kUnsynced);
  ExpectRefusal(words, "only cores of x86-64 and arm64");
  WriteFileAtomically(core, bytes, Durability::kUnsynced);
  ExpectStacks({"--core", core}, program.report());
  EXPECT_THAT(RunPlumbline({"stacks", "--core", core}).errors,
              HasSubstr("give the same build of it with --binary"));
  ExpectStacks(words, program.report());

  // `strip` changes the count of sections. Here only the unused name table
  // goes.
  for (size_t i = 3; i < words.size(); i += 2) {
    std::string binary = ReadFile(words[i]);
    binary[offsetof(Elf64_Ehdr, e_shstrndx)] = 0;
    words[i] = Put(Format("stripped{}", i), binary);
  }
  ExpectStacks(words, program.report());

  for (const off_t size : {40000, 1000, 10}) {
    ASSERT_EQ(truncate(core.c_str(), size), 0);
    ExpectRefusal(words, "the core is cut short");
  }
}

}  // namespace
}  // namespace plumbline::cli
