#include "harness/tools/symbolize/answers.h"

#include <unistd.h>

#include <array>
#include <cerrno>

#include "harness/process/interrupt.h"
#include "harness/symbolize/names.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/read_text.h"

namespace plumbline::harness {
namespace {

constexpr size_t kLongestLine = 4095;
constexpr size_t kBlockSize = size_t{1} << 17;

std::string NotAnAddress(std::string_view text) {
  return Format("'{}' is not a hexadecimal address of up to 64 bits{}",
                Excerpt(text),
                Contains(text, std::string(1, '\0'))
                    ? "; if this is UTF-16, save it as UTF-8"
                    : "");
}

std::string AddressText(uint64_t address,
                        const std::vector<SourceFrame>& frames) {
  std::string text = Format("{:#x}\n", address);
  if (frames.empty()) text += "  in no function\n";
  for (const SourceFrame& frame : frames) {
    text.append("  ").append(Printable(Demangle(frame.symbol())));
    if (!frame.file.empty()) {
      text.append(" at ").append(Printable(frame.file));
      text.append(":").append(std::to_string(frame.line));
    }
    if (&frame != &frames.back()) text += " (inlined)";
    text += frame.is_wrapper ? " (wrapper)\n" : "\n";
  }
  return text;
}

Json AddressJson(uint64_t address, const std::vector<SourceFrame>& frames) {
  Json list = Json::array();
  for (const SourceFrame& frame : frames) {
    const std::string name = Demangle(frame.symbol());
    Json item = {{"function", name},
                 {"file", frame.file},
                 {"line", frame.line},
                 {"start_line", frame.start_line}};
    if (name != frame.symbol()) item["linkage_name"] = frame.symbol();
    if (frame.is_wrapper) item["wrapper"] = true;
    list.push_back(std::move(item));
  }
  return {{"address", Format("{:#x}", address)}, {"frames", std::move(list)}};
}

struct Answers {
  void Add(uint64_t address) {
    asked.emplace_back(address, replies.size());
    replies.emplace_back();
  }

  // In order of address, most of what a lookup reads is still in the cache.
  void Flush() {
    std::ranges::sort(asked);
    for (const auto& [address, place] : std::exchange(asked, {})) {
      ThrowIfInterrupted();
      const std::vector<SourceFrame> frames = binary.FramesAt(address);
      binary.ThrowIfDamaged();
      replies[place] = json ? Dump(AddressJson(address, frames))
                            : AddressText(address, frames);
    }
    std::string text;
    for (const std::string& reply : std::exchange(replies, {})) {
      if (json)
        text += std::exchange(started, true) ? ", " : "{\"addresses\": [";
      text += reply;
      if (text.size() > kBlockSize) Print(std::exchange(text, {}));
    }
    Print(text);
  }

  void NoteError(std::string_view why) {
    if (first_error.empty())
      first_error = Format("standard input, line {}: {}", line, why);
  }

  // It gets a reply in its place, so that the later ones stay in step.
  void Reject(std::string_view word) {
    NoteError(NotAnAddress(word));
    replies.push_back(json ? Dump({{"address", Excerpt(word)},
                                   {"frames", Json::array()},
                                   {"error", "not an address"}})
                           : Excerpt(word) + "\n  not an address\n");
  }

  // It prints before each read, for a caller that waits for its answer.
  void AddStandardInput() {
    std::string unread;
    std::array<char, kBlockSize> block;
    for (ssize_t size = -1; size != 0;) {
      Flush();
      size = read(STDIN_FILENO, block.data(), block.size());
      ThrowIfInterrupted();
      if (size < 0 && errno == EINTR) continue;
      if (size < 0) return NoteError("it cannot be read");
      unread += size > 0 ? std::string_view(block.data(), size) : "\n";
      size_t start = 0;
      for (size_t end = 0;; start = end + 1, ++line) {
        end = std::min(unread.find('\n', start), unread.size());
        if (end - start > kLongestLine)
          return NoteError(Format("it is longer than {} bytes", kLongestLine));
        if (end == unread.size()) break;
        const std::string text = DecodeText(unread.substr(start, end - start));
        for (const std::string_view word : Split(text, " \t\r")) {
          const std::optional<uint64_t> address = ParseHex(word);
          address ? Add(*address) : Reject(word);
        }
      }
      unread.erase(0, start);
    }
  }

  Binary binary;
  bool json;
  bool started = false;
  size_t line = 1;
  std::vector<std::pair<uint64_t, size_t>> asked;  // With a place in `replies`.
  std::vector<std::string> replies;
  std::string first_error;
};

}  // namespace

void PrintFramesAt(const std::vector<std::string>& addresses,
                   const BinaryOptions& options, bool json) {
  const auto numbers = Map(addresses, [](const std::string& word) {
    if (const auto address = ParseHex(Trim(word))) return *address;
    throw InputError("ADDRESS: " + NotAnAddress(Trim(word)));
  });
  if (options.path == "-" && numbers.empty())
    throw InputError(
        "standard input cannot hold both the binary and the addresses");
  Answers answers = {{options, ""}, json};
  answers.binary.WarnOfMissingDwarf();
  if (!answers.binary.go_problem().empty()) {
    PrintNote(Format("warning: {}: {}, so its other symbols are used",
                     Printable(options.path), answers.binary.go_problem()));
  }
  for (const uint64_t address : numbers) answers.Add(address);
  if (numbers.empty()) answers.AddStandardInput();
  answers.Flush();
  if (json) Print(answers.started ? "]}\n" : "{\"addresses\": []}\n");
  if (!answers.first_error.empty()) throw InputError(answers.first_error);
}

}  // namespace plumbline::harness
