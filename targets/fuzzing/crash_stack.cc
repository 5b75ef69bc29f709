#include "targets/fuzzing/crash.h"

#include <algorithm>
#include <optional>
#include <set>

#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::targets {
namespace {

// Whole names, as a user's may start as these do.
constexpr std::string_view kLibraryFunctions =
    "abort raise gsignal pthread_kill malloc calloc realloc free new new[] "
    "delete delete[] malloc_printerr _int_free memcpy memmove memset memcmp "
    "memchr memrchr memmem bcmp strlen strnlen strcmp strncmp strcpy strncpy "
    "strcat strncat strchr strrchr strstr strdup strndup qsort qsort_r bsearch "
    "MemcmpInterceptorCommon rust_panic rust_begin_unwind panic";
constexpr std::string_view kLibraryPrefixes =
    "__asan __ubsan __msan __lsan __sanitizer __interceptor ___interceptor "
    "__GI_ __libc_ __pthread_ __assert_ __cxa_ __gnu_cxx:: __fortify_fail "
    "__chk_fail __stack_chk_ __restore_rt __rust std:: fuzzer:: runtime.";
constexpr std::string_view kLibraryPlaces =
    "/include/c++/ /libsanitizer/ /compiler-rt/ sysdeps/ /rustc/ /libc.so "
    "/libstdc++.so /libc++.so /libc++abi.so /libgcc_s.so /libasan.so "
    "/libubsan.so /libclang_rt.";

bool AnyWord(std::string_view words, auto test) {
  return std::ranges::any_of(Split(words, " "), test);
}

CrashFrame FrameOf(std::string name, std::string_view text) {
  // Rust's names have no parameters, as those in a C++ namespace core do.
  const bool rusts =
      (name.starts_with("core::") || name.starts_with("alloc::")) &&
      !Contains(text, name + "(");
  const bool library =
      rusts ||
      AnyWord(kLibraryFunctions, [&](auto word) { return name == word; }) ||
      AnyWord(kLibraryPrefixes,
              [&](auto word) { return name.starts_with(word); }) ||
      AnyWord(kLibraryPlaces, [&](auto word) { return Contains(text, word); });
  return {std::move(name), library};
}

// "#1 0x55 in Read(int) a.cc:3", or "#1 0x55 (program+0x1f)".
std::optional<CrashFrame> SanitizerFrame(std::string_view line) {
  if (!TakeWord(line, " ").starts_with('#') ||
      !TakeWord(line, " ").starts_with("0x"))
    return std::nullopt;
  line = Trim(line);
  if (line.starts_with("in ")) {
    CrashFrame frame = FrameOf(PlainFunctionName(line.substr(3)), line);
    if (!line.ends_with(')'))
      frame.line = FileAndLine(line.substr(line.rfind(' ') + 1));
    return frame;
  }
  const size_t at = line.rfind("+0x");
  if (at == std::string_view::npos) return CrashFrame{"", true};
  return FrameOf(std::string(line.substr(at, line.find(')', at) - at)), line);
}

// These two give a frame's file on the next line.
std::optional<CrashFrame> RustOrGoFrame(std::string_view line,
                                        std::string_view next) {
  if (next.starts_with('\t') && Contains(next, ".go:") && line.ends_with(')')) {
    std::string name(line.substr(0, line.rfind('(')));
    std::erase_if(name,
                  [](char c) { return c == '(' || c == '*' || c == ')'; });
    return FrameOf(name, "");
  }
  const size_t colon = line.find(": ");
  if (!line.starts_with(' ') || colon == std::string_view::npos ||
      !ParseNumber<int>(Trim(line.substr(0, colon))))
    return std::nullopt;
  line.remove_prefix(colon + 2);
  // RUST_BACKTRACE=full puts an address first.
  if (Trim(line).starts_with("0x")) line.remove_prefix(line.find('-') + 1);
  return FrameOf(PlainFunctionName(Trim(line)),
                 Trim(next).starts_with("at ") ? next : "");
}

// Where the stack leaves the code under test.
bool IsEntry(std::string_view function) {
  return function == "main" || function == "main.main" ||
         function == "<module>" || function == "LLVMFuzzerTestOneInput" ||
         function.ends_with("::main") ||
         function.starts_with("plumbline_subject_") ||
         function.starts_with("plumbline::targets::");
}

std::vector<std::string> OwnFunctions(const std::vector<CrashFrame>& stack) {
  std::vector<std::string> functions;
  for (const CrashFrame& frame : stack) {
    if (frame.library) continue;
    if (!IsEntry(frame.function) || functions.empty())
      functions.push_back(frame.function);
    if (IsEntry(frame.function)) break;
  }
  return functions;
}

}  // namespace

std::string FileAndLine(std::string_view place) {
  const std::vector<std::string_view> parts = Split(place, ":");
  if (parts.size() < 2) return std::string(place);
  return Format("{}:{}", BaseName(std::string(parts[0])), parts[1]);
}

std::string PlainFunctionName(std::string_view symbol) {
  std::string text = ReplaceAll(symbol, "(anonymous namespace)::", "");
  // Rust's "<Type as Trait>::method".
  if (const size_t end = text.rfind(">::");
      text.starts_with('<') && end != std::string::npos)
    text =
        text.substr(1, text.find_first_of(" <>", 1) - 1) + text.substr(end + 1);
  std::string bare;
  int depth = 0;
  for (const char c : text) {
    if (c == '<') ++depth;
    if (depth == 0 && (c == '(' || c == '/')) {
      // Parameters follow a name, and only then may a result come before it.
      if (c == '(' && !bare.ends_with(' ')) bare.erase(0, bare.rfind(' ') + 1);
      break;
    }
    if (depth == 0) bare += c;
    if (c == '>' && depth > 0) --depth;
  }
  // A compiler's clone, as "f.part.0", and Rust's hash change with the build.
  bare.resize(std::min(bare.find_first_of(" ."), bare.size()));
  constexpr size_t kHashSize = 19;
  if (bare.size() > kHashSize && bare.rfind("::h") == bare.size() - kHashSize &&
      FromHex(bare.substr(bare.size() - 16)))
    bare.resize(bare.size() - kHashSize);
  return bare;
}

std::vector<CrashFrame> ReadCrashStack(
    std::span<const std::string_view> lines) {
  std::vector<CrashFrame> stack;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    const std::string_view next = i + 1 < lines.size() ? lines[i + 1] : "";
    if (const auto frame = SanitizerFrame(line)) {
      stack.push_back(*frame);
    } else if (line.starts_with("  File \"") && Contains(line, ", in ")) {
      stack.insert(stack.begin(),
                   {std::string(line.substr(line.rfind(", in ") + 5))});
    } else if (const auto other = RustOrGoFrame(line, next)) {
      stack.push_back(*other);
    } else if (line.starts_with("SUMMARY: ") ||
               (!stack.empty() && line.find_first_of(" \t.") != 0)) {
      break;
    }
  }
  return stack;
}

std::vector<std::string> PlaceOfCrash(const std::vector<CrashFrame>& stack) {
  const std::vector<std::string> functions = OwnFunctions(stack);
  // With no names, the first few may be the sanitizer's.
  const size_t most =
      !functions.empty() && functions[0].starts_with('+') ? 6 : 3;
  std::vector<std::string> place;
  for (auto at = functions.begin();
       at != functions.end() && place.size() < most;) {
    place.push_back(*at);
    // On to the caller of its outermost call.
    at = std::find(functions.rbegin(), functions.rend(), *at).base();
  }
  return place;
}

std::vector<std::string> PlaceOfRecursion(
    const std::vector<CrashFrame>& stack) {
  std::set<std::string> seen;
  std::set<std::string> repeated;
  for (const std::string& function : OwnFunctions(stack)) {
    if (!seen.insert(function).second) repeated.insert(function);
  }
  if (repeated.empty()) return PlaceOfCrash(stack);
  return {repeated.begin(), repeated.end()};
}

}  // namespace plumbline::targets
