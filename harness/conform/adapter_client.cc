#include "harness/conform/adapter_client.h"

#include <algorithm>
#include <utility>

#include "harness/report/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

using targets::Question;

// Far above the longest reply to any request that we send.
constexpr size_t kMaxReplySize = size_t{4} << 20;
// In timeouts: `go run` and `cargo run` compile first.
constexpr double kLongestStart = 5;

Reply Broken(Breakdown::Kind kind, std::string what) {
  return {.breakdown = Breakdown{kind, std::move(what)}};
}

// Where each word is an answer, `error` may be only the first of them.
bool RefusesAll(const Question& question, std::string_view line) try {
  std::string_view rest = line;
  if (TakeWord(rest, " \r") != targets::kError) return false;
  if (question.answers > 1) question.judge(line, {});
  return question.answers == 1;
} catch (const InputError&) {
  return true;
}

// The user's own options win.
Command WithStackTraces(Command command, bool symbolize) {
  command.environment = StackTraceSettings(symbolize, Inherited("ASAN_OPTIONS"),
                                           Inherited("UBSAN_OPTIONS"));
  return command;
}

}  // namespace

targets::Cause Breakdown::CauseOn(const targets::Topic& topic) const {
  constexpr const char* kWords[][2] = {
      {"crash_on_{}", "crashes or exits on {}"},
      {"hang_on_{}", "hangs on {}"},
      {"flood_on_{}", "floods its output on {}"},
      {"bad_reply_on_{}", "breaks the protocol on {}"},
      {"no_flush", "does not flush its replies"},
      {"stops_early", "exits early, or breaks down after earlier requests"}};
  targets::Cause cause{
      .id = ReplaceAll(kWords[kind][0], "{}", topic.id),
      .summary =
          "the adapter " + ReplaceAll(kWords[kind][1], "{}", topic.words),
      .breakdown = true};
  if (kind == kCrash) cause.id += "." + ending;
  if (crash && !crash->id.empty()) {
    cause.id = crash->id;
    cause.summary = "the adapter " +
                    std::string(kind == kHang ? "stops: " : "crashes: ") +
                    crash->cause;
  }
  return cause;
}

AdapterClient::AdapterClient(const ConformOptions& options,
                             const Question& plain)
    : command_{options.adapter},
      solver_(options.solver),
      suite_(*options.subject->suite),
      declared_(options.declared),
      timeout_(options.timeout) {
  if (solver_) return;
  command_.output_limit = kMaxReplySize;
  const double start = Now();
  const double longest = kLongestStart * timeout_;
  RepliesOnceInputCloses(RequestOf(plain), longest);
  if (Now() - start < longest) start_seconds_ = Now() - start;
}

std::string WriteFilesOf(const targets::Suite& suite,
                         const targets::Request& request,
                         const std::string& folder) {
  for (const targets::File& file : *request.files) {
    WriteFileAtomically(folder + "/" + file.name, file.bytes,
                        Durability::kUnsynced);
  }
  return suite.NamesFolder(request)
             ? folder
             : folder + "/" + request.files->front().name;
}

// Other files get another path, as an adapter may keep what it has opened.
std::string AdapterClient::RequestOf(const Question& question) {
  const targets::Request& request = question.request;
  const std::string line = Join(request.words, " ");
  if (!request.files) return line + "\n";
  if (std::exchange(files_, request.files) != request.files ||
      suite_.NamesFolder(request))
    path_ = WriteFilesOf(suite_, request, folder_.emplace().path());
  return Format("{} {}\n", line, path_);
}

Reply AdapterClient::Judge(const Question& question, std::string line) const {
  const std::string shown = Excerpt(line);
  std::string reason;
  if (RefusesAll(question, line)) {
    reason = Trim(Trim(line).substr(std::string_view(targets::kError).size()));
    line =
        Join(std::vector<std::string>(question.answers, targets::kError), " ");
  }
  try {
    if (suite_.NamesFolder(question.request) && Trim(line) == "ok") {
      line =
          std::string(targets::kOkWithFile) +
          ReadFile(Format("{}/{}", path_, targets::kOutputFile), kMaxReplySize);
    }
    return {line, !question.judge(line, declared_), {}, reason};
  } catch (const InputError& error) {
    return Broken(Breakdown::kNonsense,
                  Format("it replied '{}': {}", shown, error.what()));
  }
}

// A request that was never read cannot be to blame.
void AdapterClient::RequireThatItRuns(const Breakdown& breakdown) {
  const std::optional<ExitStatus> status =
      child_->Wait(Now() + (breakdown.timed_out ? 0 : 1));
  if (child_->TookItsInput() || (!status && !breakdown.timed_out)) return;
  throw InputError(
      Format("the adapter could not run: {} {} before it read a request\n{}",
             Excerpt(ShellCommand(command_.argv), 200),
             status ? status->Describe()
                    : Format("ran out of time (--timeout is {:g} s)", timeout_),
             Indent(targets::LastLines(child_->TakeErrors()), "  ")));
}

std::optional<bool> AdapterClient::RepliesOnceInputCloses(
    const std::string& request, double seconds) {
  Subprocess child(command_);
  child.Send(request);
  child.CloseInput();
  if (child.ReadLine(Now() + seconds)) return true;
  if (child.output_ended()) return !child.output().empty();
  return std::nullopt;
}

Breakdown AdapterClient::Silence(double timeout) {
  if (child_->output_full()) {
    return {Breakdown::kFlood,
            Format("it wrote over {} MiB with no newline: '{}'",
                   kMaxReplySize >> 20, Excerpt(child_->output(), 30))};
  }
  if (!child_->output_ended()) {
    return {Breakdown::kHang, Format("no reply in {:g} s", timeout), "", true};
  }
  const std::optional<ExitStatus> status = child_->Wait(Now() + timeout);
  const std::string how = status ? status->Describe() : "closed its output";
  return {.kind = Breakdown::kCrash,
          .what = Format("it {} with no reply", how),
          .ending = targets::AsId(ReplaceAll(
              ReplaceAll(how, "was killed by ", ""), "exited with ", ""))};
}

// Asks a fresh adapter that symbolizes, once for each stack.
targets::Crash AdapterClient::Symbolized(targets::Crash crash,
                                         const Question& question) {
  if (std::exchange(symbolizes_, false) || !Contains(crash.signature, "+0x"))
    return crash;
  if (!crash_of_signature_.contains(crash.signature)) {
    const Completed run = Run(WithStackTraces(command_, true),
                              kLongestStart * timeout_, RequestOf(question));
    const std::optional<targets::Crash> again = targets::ReadCrash(run.errors);
    if (!again) return crash;
    crash_of_signature_[crash.signature] = *again;
  }
  return crash_of_signature_.at(crash.signature);
}

std::optional<std::string> AdapterClient::LineFor(const std::string& request,
                                                  double timeout) {
  double deadline = Now() + timeout;
  if (!child_) {
    child_ =
        std::make_unique<Subprocess>(WithStackTraces(command_, symbolizes_));
    replies_ = 0;
    deadline += 2 * start_seconds_;
  }
  child_->Send(request);
  return child_->ReadLine(deadline);
}

Reply AdapterClient::AskOnce(const Question& question, double timeout) {
  if (solver_) return Judge(question, solver_(question.request));
  return ReplyOf(question, LineFor(RequestOf(question), timeout), timeout);
}

Reply AdapterClient::ReplyOf(const Question& question,
                             const std::optional<std::string>& line,
                             double timeout) {
  Reply reply =
      line ? Judge(question, *line) : Reply{.breakdown = Silence(timeout)};
  if (!reply.breakdown && !child_->output().empty()) {
    reply =
        Broken(Breakdown::kNonsense,
               Format("after its reply it wrote '{}'; log to standard error",
                      Excerpt(child_->output())));
  }
  if (reply.breakdown && !has_run_) RequireThatItRuns(*reply.breakdown);
  has_run_ = true;
  const std::string errors = child_->TakeErrors();
  // By default, UBSan reports and carries on.
  std::optional<targets::Crash> crash = targets::ReadCrash(errors);
  if (!reply.breakdown && crash && crash->kind == targets::Crash::kSanitizer) {
    reply =
        Broken(Breakdown::kCrash, "a sanitizer reported undefined behaviour");
  }
  if (reply.breakdown) {
    if (crash && reply.breakdown->kind == Breakdown::kCrash)
      reply.breakdown->crash = crash = Symbolized(*crash, question);
    reply.breakdown->errors =
        Trim(crash ? crash->report : targets::LastLines(errors));
    child_.reset();
  } else {
    ++replies_;
  }
  return reply;
}

std::string AdapterClient::Finish() {
  if (!child_) return "";
  child_->CloseInput();
  const std::optional<ExitStatus> status = child_->Wait(Now() + timeout_);
  const std::string errors = child_->TakeErrors();
  child_.reset();
  if (!status) return "the adapter does not exit at the end of its input";
  if (status->ok()) return "";
  return Format("at the end of its input, the adapter {}\n{}",
                status->Describe(), Indent(errors.substr(0, 600), "  "));
}

Reply AdapterClient::Ask(const Question& question) {
  if (solver_) return AskOnce(question, timeout_);
  const size_t earlier = child_ ? replies_ : 0;
  const std::string request = RequestOf(question);
  std::optional<std::string> line = LineFor(request, timeout_);
  std::optional<bool> other_replies;
  if (!line && !child_->output_ended() && !child_->output_full()) {
    other_replies = RepliesOnceInputCloses(
        request, std::min(timeout_, 1.0) + 2 * start_seconds_);
    // The other was quick, so the machine may have stalled.
    if (other_replies.has_value()) line = child_->ReadLine(Now() + timeout_);
  }
  Reply reply = ReplyOf(question, line, timeout_);
  if (!reply.breakdown) return reply;
  Breakdown& breakdown = *reply.breakdown;
  if (breakdown.kind == Breakdown::kHang) {
    if (!other_replies.value_or(false)) {
      if (samples_hangs_)
        breakdown.crash = PlaceHang(WithStackTraces(command_, true), request);
      samples_hangs_ = breakdown.crash && !breakdown.crash->id.empty();
      return reply;
    }
    Reply fresh = AskOnce(question, timeout_);
    if (fresh.breakdown ? !fresh.breakdown->timed_out : earlier == 0)
      return fresh;
    if (fresh.breakdown) {
      breakdown.kind = Breakdown::kNoFlush;
      breakdown.what =
          "the reply comes only once its input closes: end each reply "
          "with a newline, and flush standard output";
      return reply;
    }
  } else if (earlier == 0 ||
             (breakdown.crash && repeated_.contains(breakdown.crash->cause))) {
    return reply;
  } else if (Reply fresh = AskOnce(question, timeout_); fresh.breakdown) {
    if (fresh.breakdown->crash) repeated_.insert(fresh.breakdown->crash->cause);
    return fresh;
  }
  breakdown.kind = Breakdown::kStopsEarly;
  breakdown.what =
      Format("after {}, {}; a fresh adapter answers the same request",
             Counted(earlier, "request"), breakdown.what);
  return reply;
}

}  // namespace plumbline::harness
