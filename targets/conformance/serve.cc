#include "targets/conformance/serve.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/tally.h"
#include "support/text.h"

namespace plumbline::targets {
namespace {

constexpr size_t kMaxRequestSize = size_t{64} << 20;

// Nothing at the end of the input. `unread` has what came after the last one.
std::optional<std::string> ReadRequest(size_t number, std::string& unread) {
  static char part[1 << 12];
  size_t end = 0;
  for (size_t seen = 0; (end = unread.find('\n', seen)) == unread.npos;) {
    if ((seen = unread.size()) > kMaxRequestSize) {
      throw InputError(Format("request {} is over the limit of {} MiB", number,
                              kMaxRequestSize >> 20));
    }
    const ssize_t size = read(STDIN_FILENO, part, sizeof part);
    if (size < 0 && errno != EINTR) {
      throw InputError(
          Format("cannot read request {}: {}", number, std::strerror(errno)));
    }
    if (size == 0 && seen == 0) return std::nullopt;
    if (size == 0) return std::exchange(unread, {});
    if (size > 0) unread.append(part, size);
  }
  std::string line = unread.substr(0, end);
  unread.erase(0, end + 1);
  return line;
}

Files ReadFiles(const std::string& path, bool is_folder) {
  if (is_folder && !IsDirectory(path))
    throw InputError(Printable(path) + " is not a folder");
  std::vector<File> files;
  for (const std::string& each :
       is_folder ? ListFiles(path) : std::vector{path}) {
    if (BaseName(each) != kOutputFile)
      files.push_back({BaseName(each), ReadFile(each == "-" ? "./-" : each)});
  }
  if (files.empty()) throw InputError(Printable(path) + " holds no input");
  return std::make_shared<const std::vector<File>>(std::move(files));
}

// One binary is asked about many times.
struct LastFiles {
  std::string path;
  Files files;
};

std::string Answer(const Server& server, std::string_view line,
                   LastFiles& last) {
  if (server.suite.requests.empty())
    return server.solver({{std::string(line)}});
  Request request;
  std::string_view rest = line;
  const std::string* usage = server.suite.UsageOf(TakeWord(rest, " \t\r"));
  if (usage == nullptr) return kUnsupported;
  for (size_t i = Split(*usage, " ").size(); i > 1; --i)
    request.words.emplace_back(TakeWord(line, " \t"));
  const std::string path(Trim(line));
  if (path.empty()) throw InputError("expected " + *usage);
  const bool is_folder = usage->ends_with("FOLDER");
  if (is_folder || path != last.path) last = {path, ReadFiles(path, is_folder)};
  request.files = last.files;
  std::string reply = server.solver(request);
  if (!reply.starts_with(kOkWithFile)) return reply;
  WriteFileAtomically(path + "/" + kOutputFile,
                      reply.substr(kOkWithFile.size()), Durability::kUnsynced);
  return "ok";
}

}  // namespace

int ServeAdapter(const std::vector<Server>& servers,
                 const std::string& conventions) {
  int status = kAllWell;
  LastFiles last;
  std::string unread;
  for (size_t number = 1; auto request = ReadRequest(number, unread);
       ++number) {
    std::string& line = *request;
    if (line.starts_with("\ufeff")) line.erase(0, 3);
    if (Trim(line).empty()) continue;
    std::string reply =
        line == kConventionsRequest ? conventions : kUnsupported;
    for (const Server& server : servers) {
      try {
        if (reply == kUnsupported) reply = Answer(server, line, last);
      } catch (const InputError& error) {
        PrintNote(Format("request {}: {}", number, error.what()));
        status = kCouldNotRun;
        const auto* bad = dynamic_cast<const BadRequest*>(&error);
        reply = bad != nullptr ? bad->reply : kError;
      }
    }
    Print(reply += '\n');
  }
  return status;
}

}  // namespace plumbline::targets
