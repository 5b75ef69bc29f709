#include "cli/command.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/engine/protocol.h"
#include "targets/engine/sanitized.h"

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
      if (!subject->make_protocol) continue;
      const auto protocol = subject->make_protocol();
      std::vector<std::string> faults;
      for (const targets::PlantedBug& bug : protocol->Faults()) {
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
        faults.push_back(bug.name);
      }
      servers.push_back(protocol->Serve(faults));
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
