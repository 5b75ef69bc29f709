#include "cli/command.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/conformance/serve.h"
#include "targets/engine/subject.h"

namespace plumbline::cli {
namespace {

class Adapter : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.List("--planted", "BUG", planted_,
                   "Serve it with this fault, to see `conform` catch it");
    arguments.Flag("--list", list_, "Print the bugs that can be planted");
  }

  int Run() override {
    std::vector<targets::Server> servers;
    std::vector<std::string> known;
    for (const targets::Subject* subject : targets::Subjects()) {
      if (!subject->suite) continue;
      targets::Planting bugs;
      for (const targets::PlantedBug* each : PlantableIn(*subject)) {
        const targets::PlantedBug& bug = *each;
        known.push_back(bug.name);
        if (list_)
          Print(Format("{} {}: {}\n", subject->name, bug.name, bug.fault));
        if (std::erase(planted_, bug.name) == 0) continue;
        if (bug.needs_sanitizer && !targets::kSanitized) {
          throw InputError(
              Format("--planted {0} shows only under a sanitizer: try "
                     "`plumbline fuzz --planted {0}`",
                     bug.name));
        }
        bugs.insert(bug.name);
      }
      if (bugs.size() > 1 && !subject->suite->combines_bugs)
        throw InputError(
            Format("--planted: {} takes one bug at a time", subject->name));
      servers.push_back({*subject->suite, subject->suite->solver(bugs)});
    }
    if (!planted_.empty()) FailUnknown("planted bug", planted_[0], known);
    return list_ ? kAllWell : targets::ServeAdapter(servers);
  }

 private:
  std::vector<std::string> planted_;
  bool list_ = false;
};

const Registered<CommandSpec> kAdapterCommand(
    {"adapter",
     "Serve our own code for every subject over the adapter protocol",
     "echo 3.12 1 8000d90405d80809f503020506 0 8 400 | plumbline adapter",
     Make<Adapter>});

}  // namespace
}  // namespace plumbline::cli
