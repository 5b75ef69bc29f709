#include "cli/command.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/conformance/serve.h"
#include "targets/engine/subject.h"

namespace plumbline::cli {
namespace {

int Adapter(CommandLine& arguments) {
  std::vector<std::string> planted;
  bool list = false;
  arguments.List("--planted", "BUG", planted,
                 "Serve it with this fault, to see `conform` catch it");
  arguments.Flag("--list", list, "Print the bugs that can be planted");
  arguments.Parse();

  std::vector<targets::Server> servers;
  std::vector<std::string> known;
  for (const targets::Subject* subject : targets::SubjectsWithSuites()) {
    targets::Planting bugs;
    for (const targets::PlantedBug* bug : PlantableIn(*subject)) {
      known.push_back(bug->name);
      if (list)
        Print(Format("{} {}: {}\n", subject->name, bug->name, bug->fault));
      if (std::erase(planted, bug->name) == 0) continue;
      if (bug->needs_sanitizer && !targets::kSanitized) {
        throw InputError(
            Format("--planted {0} shows only under a sanitizer: try "
                   "`plumbline fuzz --planted {0}`",
                   bug->name));
      }
      bugs.insert(bug->name);
    }
    if (bugs.size() > 1 && !subject->suite->combines_bugs)
      throw InputError(
          Format("--planted: {} takes one bug at a time", subject->name));
    servers.push_back({*subject->suite, subject->suite->solver(bugs)});
  }
  if (!planted.empty()) FailUnknown("planted bug", planted[0], known);
  return list ? kAllWell : targets::ServeAdapter(servers);
}

const Registered<Command> kAdapterCommand(
    {"adapter",
     "Serve our own code for every subject over the adapter protocol",
     "echo 3.12 1 8000d90405d80809f503020506 0 8 400 | plumbline adapter",
     Adapter});

}  // namespace
}  // namespace plumbline::cli
