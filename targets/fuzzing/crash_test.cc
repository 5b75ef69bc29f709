#include "targets/fuzzing/crash.h"

#include <gmock/gmock.h>

#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::targets {
namespace {

constexpr const char* kOverflow =
    "/src/a.cc:7:3: runtime error: signed integer overflow: 2147483647 + 9";

TEST(ReadCrash, NamesCausesWithNothingFromTheInput) {
  for (const auto& [errors, cause] :
       std::vector<std::pair<std::string, std::string>>{
           {kOverflow, "signed integer overflow at a.cc:7"},
           {"==1==ERROR: AddressSanitizer: heap-buffer-overflow on address "
            "0x60\nREAD of size 1\n    #0 0x1 in __asan_memcpy (x+0x2)\n"
            "    #1 0x2 in (anonymous namespace)::Read(int) a.cc:3\n",
            "heap-buffer-overflow at a.cc:3 in Read"},
           {"thread '<unnamed>' (12) panicked at src/lib.rs:18:21:\noverflow",
            "panic: overflow at lib.rs:18"},
           {"panic: runtime error: index out of range [5] with length 3",
            "panic: runtime error: index out of range"},
           {"a: a.c:3: f: Assertion `n' failed.", "assertion `n' failed. in f"},
           {"log\nPLUMBLINE FINDING: wrong line\n  got 3", "wrong line"},
           {"who knows", ""},
           {"Assertion checks are on", ""},
           {"log: runtime error: none so far", ""}}) {
    EXPECT_EQ(ReadCrash(errors).value_or(Crash{}).cause, cause) << errors;
  }
}

// A sanitizer's stack of these frames.
std::string Stack(const std::vector<std::string>& frames) {
  std::string text;
  for (size_t i = 0; i < frames.size(); ++i)
    text += Format("    #{} 0x55f3 {}\n", i, frames[i]);
  return text + "\n";
}

Crash Asan(const std::string& what, const std::vector<std::string>& frames,
           const std::string& end = "") {
  return ReadCrash("==1==ERROR: AddressSanitizer: " + what + "\n" +
                   Stack(frames) + end)
      .value_or(Crash{});
}

TEST(ReadCrash, APlaceIsTheTopOfTheCodeUnderTest) {
  for (const auto& [frames, place] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"in byte_at a.c:1:2", "in strip_pair (/p+0x1f)",
             "in plumbline_subject_lookup_line a.c:9", "in Ask() b.cc:1"},
            "byte_at from strip_pair"},
           {{"in plumbline_subject_lookup_line a.c", "in Ask() b.cc"},
            "plumbline_subject_lookup_line"},
           {{"in a a.c", "in b a.c", "in c a.c", "in d a.c"},
            "a from b from c"},
           {{"in free (/p+0xa3) (BuildId: 81)", "in free_list a.c",
             "in __read a.c", "in main a.c"},
            "free_list from __read"},
           {{"in __interceptor_memcpy ../src/libsanitizer/a.inc:827",
             "in memo_find.part.0 /my (old) src/a.c:8"},
            "memo_find"},
           {{" (/lib/libc.so.6+0x3c)", "in __GI_abort stdlib/abort.c:79",
             "in abort_decode a.c:1"},
            "abort_decode"},
           {{"in operator[] /usr/include/c++/12/bits/stl_vector.h:1123",
             "in core::R::operator[](int) b.cc:4:75",
             "in int (anonymous namespace)::R::Get<std::pair<int, int> >(int) "
             "b.cc:4"},
            "core::R::operator[] from R::Get"},
           {{"in core::panicking::panic::h0123456789abcdef a",
             "in <r::R as r::Read>::next::h0123456789abcdef a.rs:1"},
            "r::R::next"},
           {{"in leaf a.c", "in a a.c", "in b a.c", "in a a.c", "in a a.c",
             "in c a.c"},
            "leaf from a from c"},
           {{" (/lib/libasan.so.8+0x48)", " (/p+0x24) (BuildId: 8)",
             " (/p+0x2a)"},
            "+0x24 from +0x2a"}}) {
    EXPECT_THAT(
        Asan("SEGV on", frames, "allocated by:\n" + Stack({"in other a.c"}))
            .cause,
        testing::EndsWith(" in " + place));
  }
}

TEST(ReadCrash, TwoLinesOfOneFunctionAreTwoCausesWithOneId) {
  const Crash first = Asan("SEGV on", {"in read /src/a.c:3:9"});
  const Crash second = Asan("SEGV on", {"in read /src/a.c:7:2"});
  EXPECT_EQ(first.cause, "SEGV at a.c:3 in read");
  EXPECT_EQ(second.cause, "SEGV at a.c:7 in read");
  EXPECT_EQ(first.id, second.id);
}

TEST(ReadCrash, KindsDifferAndRecursionDoesNot) {
  const std::vector<std::string> in_f = {"in f a.c:1"};
  EXPECT_EQ(Asan("attempting double-free on 0x6", in_f,
                 "SUMMARY: AddressSanitizer: double-free (p+0x1) in free")
                .id,
            "crash.double-free@f");
  EXPECT_EQ(Asan("heap-buffer-overflow on\nWRITE of size 1", in_f).id,
            "crash.heap-buffer-overflow_write@f");
  EXPECT_EQ(Asan("stack-overflow on", {"in leaf a.c", "in b a.c", "in a a.c",
                                       "in b a.c", "in a a.c"})
                .cause,
            "stack-overflow in a and b");
}

TEST(ReadCrash, AnIdHasTheCallersAndNoLineOrValue) {
  for (const auto& [errors, id] :
       std::vector<std::pair<std::string, std::string>>{
           {"a.c:7:3: runtime error: shift exponent 35 is too large for 32-bit "
            "type 'int'\n" +
                Stack({"in f a.c:7", "in g a.c:9"}),
            "crash.shift_exponent_is_too_large_for_type@f/g"},
           {"p: a.c:12: void f(int): Assertion `n' failed.\n==1==ERROR: "
            "AddressSanitizer: ABRT on\n" +
                Stack({"in __assert_fail assert.c:1", "in f a.c:12",
                       "in g a.c:2"}),
            "crash.assertion_n_failed.@f/g"},
           {"thread 'main' (6) panicked at r.rs:1:33:\nindex out of bounds: "
            "the len is 1\n"
            "stack backtrace:\n   0: __rustc::rust_begin_unwind\n"
            "             at /rustc/59/library/std/src/panicking.rs:689:5\n"
            "   1: r::f\n             at ./r.rs:1:33\n   2: r::g\n   3: "
            "r::main\n",
            "crash.panic_index_out_of_bounds@r_f/r_g"},
           {"thread 'main' panicked at 'attempt to add with overflow', "
            "src/r.rs:4:5",
            "crash.panic_attempt_to_add_with_overflow@r.rs_4"},
           {"thread 'main' panicked at 'assertion failed: `(left == right)`\n"
            "  left: `1`,\n right: `0`', src/r.rs:4:5",
            "crash.panic_assertion_failed@r.rs_4"},
           {"panic: runtime error: index out of range [9] with length 2\n\n"
            "goroutine 1 [running]:\nmain.(*R).f(...)\n\t/g.go:3\n"
            "main.g({0xc0, 0x2})\n\t/g.go:4 +0x1e\nmain.main()\n\t/g.go:5\n",
            "crash.panic_runtime_error_index_out_of_range@main.R.f/main.g"},
           {"Traceback (most recent call last):\n  File \"a.py\", line 9, in "
            "<module>\n"
            "    g()\n  File \"a.py\", line 5, in g\n  File \"a.py\", line 2, "
            "in f\n"
            "    t[9]\nIndexError: index out of range\n",
            "crash.IndexError@f/g"}}) {
    const Crash crash = ReadCrash(errors).value_or(Crash{});
    EXPECT_EQ(crash.id, id);
    EXPECT_FALSE(Contains(crash.report, "\\x09")) << id;
  }
}

TEST(Crash, HangsInTwoFunctionsHaveTwoCauses) {
  const auto sample = [](const std::vector<std::string>& functions) {
    std::string text =
        "PLUMBLINE HANG\n    #0 0x1 in __sanitizer_print_stack_trace\n    #1 "
        "0x2 in SampleHang a.h:1\n";
    for (const std::string& name : functions)
      text += "    #2 0x3 in " + name + " a.c:1\n";
    return text + "\n";
  };
  EXPECT_EQ(ReadHang(sample({"byte_at", "skip", "find"}) +
                     sample({"next", "skip", "find"}))
                .cause,
            "hang in skip from find");
  EXPECT_EQ(ReadHang(sample({"byte_at", "varint", "find"}) +
                     sample({"varint", "find"}))
                .cause,
            "hang in varint from find");
  EXPECT_EQ(ReadHang("").cause, "hang");
}

}  // namespace
}  // namespace plumbline::targets
