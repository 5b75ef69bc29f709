#include "harness/fuzz/require.h"
#include "harness/report/known_failures.h"
#include "support/error.h"
#include "support/python_version.h"

namespace plumbline::harness {

// Any text is refused by its line, or has entries that survive a rewrite.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const std::string start : {"", "3.12 ", "3.12 wrong_line 1/"}) {
    const std::string text = start + std::string(AsText({data, size}));
    KnownFailures known;
    try {
      known = KnownFailures(text, "file", PythonBuildName);
    } catch (const InputError& error) {
      const std::string message = error.what();
      Require(message.starts_with("file, line ") && !Contains(message, "\x1b"),
              "a safe refusal that names the place", text);
      continue;
    }
    Report report;
    known.MarkKnown(FindingsOf(report), report);
    const std::string rewritten = known.Rewritten(FindingsOf(report));
    Require(KnownFailures(rewritten, "file", PythonBuildName).Entries() ==
                known.Entries(),
            "entries are kept", text);
    Require(!report.Count().ok(), "no run is no pass", text);
  }
  return 0;
}

}  // namespace plumbline::harness
