#include "targets/conformance/serve.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/tally.h"
#include "support/text.h"

namespace plumbline::targets {
namespace {

constexpr size_t kMaxRequestSize = size_t{64} << 20;

std::string ReadRequest(size_t number) {
  std::string line;
  for (int c = 0; (c = getchar_unlocked()) != EOF && c != '\n';) {
    if (line.size() == kMaxRequestSize) {
      throw InputError(Format("request {} is over the limit of {} MiB", number,
                              kMaxRequestSize >> 20));
    }
    line.push_back(static_cast<char>(c));
  }
  if (std::ferror(stdin) != 0) {
    throw InputError(
        Format("cannot read request {}: {}", number, std::strerror(errno)));
  }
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
  for (size_t number = 1; std::feof(stdin) == 0; ++number) {
    std::string line = ReadRequest(number);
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
