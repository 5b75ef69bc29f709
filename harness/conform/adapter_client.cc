#include "harness/conform/adapter_client.h"

#include <algorithm>

#include "support/format.h"

namespace plumbline::harness {
namespace {

using targets::linetable::Answer;
using targets::linetable::Request;

// Far above the longest reply to any request that we send.
constexpr size_t kMaxReplySize = size_t{4} << 20;
// In timeouts: `go run` and `cargo run` compile first.
constexpr double kLongestStart = 5;

Reply Parse(const std::string& line, size_t offsets) {
  const auto nonsense = [&](const std::string& why) {
    return Reply{{},
                 Breakdown{Breakdown::kNonsense,
                           Format("it replied '{}': {}", Excerpt(line), why)}};
  };
  Reply reply;
  const std::vector<std::string_view> words = Split(line, " \t\r");
  for (const std::string_view word : words) {
    const std::optional<Answer> answer = targets::linetable::ParseAnswer(word);
    if (!answer)
      return nonsense(Format("'{}' is not an answer", Excerpt(word, 30)));
    reply.answers.push_back(*answer);
  }
  if (words.size() == 1 && reply.unsupported())
    reply.answers.assign(offsets, {Answer::kUnsupported});
  if (reply.answers.size() != offsets) {
    return nonsense(Format("{} for {}", Counted(words.size(), "answer"),
                           Counted(offsets, "offset")));
  }
  return reply;
}

}  // namespace

AdapterClient::AdapterClient(std::vector<std::string> command, double timeout)
    : command_{std::move(command)}, timeout_(timeout) {
  command_.output_limit = kMaxReplySize;
  const double start = Now();
  const double longest = kLongestStart * timeout;
  RepliesOnceInputCloses({312, 1, {0x80, 0}, {0}}, longest);
  if (Now() - start < longest) start_seconds_ = Now() - start;
}

bool AdapterClient::RepliesOnceInputCloses(const Request& request,
                                           double seconds) {
  Subprocess child(command_);
  child.Send(ToText(request) + "\n");
  child.CloseInput();
  return child.ReadLine(Now() + seconds) ||
         (child.output_ended() && !child.output().empty());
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
  return {Breakdown::kCrash,
          Format("it {} with no reply",
                 status ? status->Describe() : "closed its output")};
}

Reply AdapterClient::AskOnce(const Request& request, double timeout) {
  double deadline = Now() + timeout;
  if (!child_) {
    child_ = std::make_unique<Subprocess>(command_);
    replies_ = 0;
    deadline += 2 * start_seconds_;
  }
  child_->Send(ToText(request) + "\n");
  const std::optional<std::string> line = child_->ReadLine(deadline);
  Reply reply =
      line ? Parse(*line, request.offsets.size()) : Reply{{}, Silence(timeout)};
  if (!reply.breakdown && !child_->output().empty()) {
    reply = {
        {},
        Breakdown{Breakdown::kNonsense,
                  Format("after its reply it wrote '{}'; log to standard error",
                         Excerpt(child_->output()))}};
  }
  std::string errors = child_->TakeErrors();
  // By default, UBSan reports and carries on.
  if (!reply.breakdown &&
      errors.find(": runtime error: ") != std::string::npos) {
    reply = {{},
             Breakdown{Breakdown::kCrash,
                       "a sanitizer reported undefined behaviour"}};
  }
  if (reply.breakdown) {
    reply.breakdown->errors = std::move(errors);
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

Reply AdapterClient::Ask(const Request& request) {
  const size_t earlier = child_ ? replies_ : 0;
  Reply reply = AskOnce(request, timeout_);
  if (!reply.breakdown) return reply;
  Breakdown& breakdown = *reply.breakdown;
  if (breakdown.kind == Breakdown::kHang) {
    if (!RepliesOnceInputCloses(request,
                                std::min(timeout_, 1.0) + 2 * start_seconds_)) {
      return reply;
    }
    Reply fresh = AskOnce(request, timeout_);
    if (fresh.breakdown ? !fresh.breakdown->timed_out : earlier == 0)
      return fresh;
    if (fresh.breakdown) {
      breakdown.kind = Breakdown::kNoFlush;
      breakdown.what =
          "the reply comes only once its input closes: end each reply "
          "with a newline, and flush standard output";
      return reply;
    }
  } else if (earlier == 0) {
    return reply;
  } else if (Reply fresh = AskOnce(request, timeout_); fresh.breakdown) {
    return fresh;
  }
  breakdown.kind = Breakdown::kStopsEarly;
  breakdown.what =
      Format("after {}, {}; a fresh adapter answers the same request",
             Counted(earlier, "request"), breakdown.what);
  return reply;
}

}  // namespace plumbline::harness
