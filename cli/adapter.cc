#include "targets/linetable/adapter.h"

#include "cli/command.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/engine/sanitized.h"
#include "targets/linetable/ours.h"
#include "targets/linetable/planted/faulty_decoder.h"

namespace plumbline::cli {
namespace {

namespace subject = targets::linetable;

class Adapter : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.List(
        "--planted", "BUG", planted_,
        "Serve a decoder with this fault, to see `conform` catch it");
  }

  int Run() override {
    subject::FaultSet faults = 0;
    for (const std::string& id : planted_) {
      const subject::KnownFault& known = subject::FindKnownFault(id);
      if (known.shows == subject::KnownFault::kToSanitizer &&
          !targets::kSanitized) {
        throw InputError(
            Format("--planted {} shows only under a sanitizer: try "
                   "`plumbline fuzz --planted {}`",
                   id, id));
      }
      faults |= known.fault;
    }
    return subject::ServeAdapter(faults == 0 ? subject::AskInBulk
                                             : subject::FaultyDecoder(faults));
  }

 private:
  std::vector<std::string> planted_;
};

const Registered<CommandSpec> kCommand(
    {"adapter", "Serve our line-table decoder over the adapter protocol",
     "echo 3.12 1 8000d90405d80809f503020506 0 8 400 | plumbline adapter",
     Make<Adapter>});

}  // namespace
}  // namespace plumbline::cli
