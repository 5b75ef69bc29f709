#include "harness/probe/all.h"

#include "harness/probe/dump/probe.h"
#include "harness/probe/unwind/probe.h"
#include "harness/report/progress.h"
#include "support/error.h"

namespace plumbline::harness {
namespace {

struct Job {
  Driver driver;
  std::string subject;
  std::string check;
};

// Throws InputError if the profiler is not installed.
std::string SubjectOf(const Driver& listed,
                      const sampled::RecorderOptions& options) {
  Driver driver = FindDriver(listed.kind, listed.name, listed.mode);
  if (!options.python.empty()) driver.Set("PYTHON", ShellQuote(options.python));
  for (const std::string& command : driver.Header("version")) {
    if (!RunShell(driver.setup + command, options.timeout).ok())
      throw InputError(Contains(command, "PYTHON")
                           ? "it is not installed in this Python; see --python"
                           : "it is not installed");
  }
  return driver.NameAndVersion(options.timeout);
}

Report RunJob(const Job& job, sampled::RecorderOptions options) {
  if (job.driver.kind == Driver::kUnwinds)
    return ProbeUnwinder(job.driver.name, options.timeout, nullptr).report;
  if (job.driver.kind == Driver::kDumps)
    return dump::Probe(
        {{job.driver.name}, false, std::min(options.timeout, 20.0)},
        {ResolvePython(options.python.empty() ? "python3" : options.python)},
        {job.check == "stacks", job.check == "steps"});
  options.profiler = job.driver.name;
  options.mode = job.driver.mode;
  options.check = job.check;
  if (!Contains(job.driver.script, "PYTHON")) options.python.clear();
  return ProbeSampler(options);
}

}  // namespace

SideBySide ProbeAll(const sampled::RecorderOptions& options) {
  using Names = std::vector<std::string>;
  if (!options.language.empty() &&
      !IsAmong(options.language, sampled::Languages()))
    FailUnknown("language", options.language, sampled::Languages());
  SideBySide all = {.absent = Names()};
  std::vector<Job> jobs;
  for (const Driver::Kind kind :
       {Driver::kSamples, Driver::kDumps, Driver::kUnwinds}) {
    for (const Driver& driver : Drivers(kind)) {
      Names checks = driver.Checks();
      std::erase_if(checks, [&](const std::string& each) {
        return !options.beside.empty() && !IsAmong(each, options.beside);
      });
      if (checks.empty() || (!options.language.empty() &&
                             !IsAmong(options.language, driver.Languages())))
        continue;
      try {
        const std::string subject = SubjectOf(driver, options);
        for (const std::string& check : checks)
          jobs.push_back({driver, subject, check});
      } catch (const InputError& error) {
        const std::string line = Format("{}{}{}: {}", driver.name,
                                        driver.mode.empty() ? "" : " --mode ",
                                        driver.mode, error.what());
        if (!IsAmong(line, *all.absent)) all.absent->push_back(line);
      }
    }
  }
  if (jobs.empty() && all.absent->empty())
    throw InputError("--all: no driver for that --language has that --check");
  for (const Job& job : jobs) {
    const std::string column =
        job.driver.kind == Driver::kDumps && job.check == "stacks" ? "dumps"
                                                                   : job.check;
    Progress().Note(Format("[{}/{}] {}: {}", &job - jobs.data() + 1,
                           jobs.size(), job.subject, column));
    Report report = {"probe",
                     "",
                     "sample",
                     "Profiler",
                     {{job.driver.name, VersionRow::kCouldNotRun}}};
    try {
      report = RunJob(job, options);
    } catch (const InputError& error) {
      report.notes.emplace_back(error.what());
    }
    report.subject = job.subject;
    report.check = column;
    if (report.left_out.starts_with("--check")) report.left_out.clear();
    if (report.rows[0].state == VersionRow::kUnsupported)
      all.absent->push_back(Format("{}, {}: it does not support {}",
                                   job.subject, column,
                                   report.rows[0].variant));
    else
      all.reports.push_back(std::move(report));
  }
  return all;
}

}  // namespace plumbline::harness
