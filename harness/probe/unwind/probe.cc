#include "harness/probe/unwind/probe.h"

#include "harness/formats/profile_files.h"
#include "harness/probe/driver.h"
#include "harness/probe/unwind/perf_data.h"
#include "harness/process/scratch.h"
#include "support/format.h"
#include "targets/unwind/suite.h"

namespace plumbline::harness {
namespace {

using targets::Question;

// perf gives an offset in the file, or in later versions the address itself.
// Others count from where the file is loaded.
uint64_t AddressOf(const PrintedFrame& frame, bool is_file_offset,
                   const oracle::unwind::Tables& files) {
  for (const oracle::unwind::Mapping& each : files.mappings) {
    if (each.path != frame.binary || files.MappingAt(frame.address) != nullptr)
      continue;
    if (!is_file_offset) return each.start + frame.address;
    if (each.is_code && frame.address - each.offset < each.end - each.start)
      return each.start + frame.address - each.offset;
  }
  return frame.address;
}

// The profiler's reply to each of the questions, which are about one process.
std::vector<std::string> RepliesOf(const Driver& driver, double timeout,
                                   std::span<const Question> questions,
                                   const ScratchFolder& folder) {
  const oracle::unwind::Tables files(questions[0].request.files->at(0).bytes);
  PerfData data(files.mappings);
  for (const Question& each : questions)
    data.Add(targets::unwind::SampleOf(each.request));
  folder.Write("perf.data", data.File());
  const Completed run = RunShell(driver.Commands(), timeout, folder.path());
  if (!run.ok())
    throw InputError(Format("{} {}:\n{}", driver.name, run.Describe(),
                            PrintableLines(run.errors)));
  const bool gives_offsets = IsAmong("offsets", driver.Header("addresses"));
  std::vector<std::string> replies;
  const auto take = [&](const PrintedSample& sample) {
    targets::unwind::Answer answer = {.whole = true};
    for (size_t i = sample.frames.size(); i-- > 0;)
      answer.addresses.push_back(
          AddressOf(sample.frames[i], gives_offsets, files));
    replies.push_back(ReplyOf(answer));
  };
  ReadSamplesOf(folder.path() + "/profile", take, nullptr, {});
  if (replies.size() == questions.size()) return replies;
  throw InputError(Format("{} gave {} for the {} of perf.data", driver.name,
                          Counted(replies.size(), "stack"),
                          Counted(questions.size(), "sample")));
}

}  // namespace

Conformance ProbeUnwinder(const std::string& profiler, double timeout,
                          const KnownFailures* known) {
  const Driver driver = FindDriver(Driver::kUnwinds, profiler);
  const auto subject =
      std::make_shared<targets::Subject>(SubjectWithSuite("unwind"));
  const targets::Suite& whole = *subject->suite;
  const auto suite = std::make_shared<targets::Suite>(whole);
  subject->suite = suite;
  suite->conventions = {};
  std::vector<std::string> replies;
  suite->recorded_here = [&](const targets::Suite::Scope& scope) {
    std::vector<Question> all = whole.recorded_here(scope);
    // One crash would take all of the file's answers with it.
    std::erase_if(all, [](const Question& each) { return each.topic.damaged; });
    for (auto first = all.begin(); first != all.end();) {
      const auto end = std::find_if(
          first, all.end(),
          [&](const Question& each) { return each.variant != first->variant; });
      const auto folder = std::make_shared<ScratchFolder>();
      const size_t before = replies.size();
      Append(replies, RepliesOf(driver, timeout, {first, end}, *folder));
      for (size_t i = 0; first != end; ++first, ++i) {
        first->request.words.push_back(std::to_string(before + i));
        first->facts = [&driver, timeout, folder, i, request = first->request,
                        facts = first->facts](std::string_view reply) {
          std::vector<Fact> its = facts(reply);
          ScratchFolder small;
          const Question alone = {.request = request};
          const bool is_enough =
              RepliesOf(driver, timeout, {&alone, 1}, small)[0] == reply;
          ScratchFolder& kept = is_enough ? small : *folder;
          kept.Keep();
          its.push_back(
              {"repeat",
               Format("cd {}\n{}# See sample {} in the file `profile`.",
                      ShellQuote(kept.path()), driver.Commands(),
                      is_enough ? 1 : i + 1)});
          return its;
        };
      }
    }
    return all;
  };
  // The findings hold it, and through it the subject that they need.
  const auto reply_to = [&, subject](const targets::Request& request) {
    return replies.at(std::stoul(request.words.back()));
  };
  Conformance result =
      Conform({.subject = subject.get(), .solver = reply_to, .known = known});
  result.report.command = "probe";
  result.report.subject = driver.NameAndVersion(timeout) + " --check unwind";
  return result;
}

}  // namespace plumbline::harness
