// Calls a user's functions, as plumbline/plumbline_kit.h declares them.
#include "targets/conformance/kit.h"

#include "targets/inlining/suite.h"

namespace plumbline::targets {

const char* const kThisKit = "PLUMBLINE KIT 3 FOR inlining";
extern const void* const kKeptSubject = &inlining::kSubject;

Solver UsersSolver(const Declared& /*declared*/) {
  return [](const Request& request) {
    const inlining::Input input = inlining::InputOf(request);
    std::vector<plumbline_symbol> symbols;
    symbols.reserve(input.symbols.size());
    for (const auto& [pc, symbol] : input.symbols) {
      symbols.push_back({pc, symbol.line.function.c_str(),
                         symbol.line.file.c_str(), symbol.line.line,
                         symbol.line.start_line, symbol.parent.value_or(0),
                         symbol.wrapper ? 1 : 0, symbol.exit ? 1 : 0});
    }
    const auto stacks = Map(input.stacks, [](const inlining::Stack& stack) {
      return plumbline_stack{stack.pcs.data(), stack.pcs.size(), stack.count};
    });
    plumbline_reply reply;
    const plumbline_outcome outcome = plumbline_subject_compress(
        symbols.data(), symbols.size(), stacks.data(), stacks.size(), &reply);
    return ReplyFor(outcome, reply.profile);
  };
}

}  // namespace plumbline::targets
