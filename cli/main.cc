#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <map>

#include "cli/command.h"
#include "cli/file_guard.h"
#include "harness/process/interrupt.h"
#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

// CLI11 reads "[a,b]" as a list and drops "[]", which would mangle a pasted
// table. This mark goes before such a word, and comes off before it is used.
constexpr char kLiteralMark = '\x1f';

std::vector<std::string> ReversedWords(int argc, char** argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    std::string word = argv[i];
    if (word.empty() || word[0] == '[' || word[0] == '{' ||
        word[0] == kLiteralMark) {
      word.insert(word.begin(), kLiteralMark);
    }
    words.push_back(word);
  }
  return words;
}

void AddArgument(CLI::App& app, const Argument& argument,
                 std::vector<GivenArgument>& given) {
  const auto take = [argument, &given](const std::string& value) {
    argument.take(value);
    given.push_back({argument, value});
  };
  if (argument.value_name.empty()) {
    app.add_flag_callback(
        argument.name, [take] { take(""); }, argument.help);
    return;
  }
  const auto take_all = [take](const CLI::results_t& values) {
    for (const std::string& value : values) {
      take(value.starts_with(kLiteralMark) ? value.substr(1) : value);
    }
    return true;
  };
  CLI::Option* option = app.add_option(argument.name, take_all, argument.help);
  const bool positional = !argument.name.starts_with('-');
  option->type_name(positional ? "" : argument.value_name);
  option->required(argument.required);
  if (argument.many) option->take_all();
  if (argument.many && positional) option->expected(1, -1)->allow_extra_args();
}

// Declaring them all takes longer than many a command does.
std::vector<CommandSpec> CommandsToDeclare(std::string_view first_word) {
  for (const CommandSpec& spec : Registered<CommandSpec>::All()) {
    if (spec.name == first_word) return {spec};
  }
  return Registered<CommandSpec>::All();
}

int Dispatch(int argc, char** argv) {
  CLI::App app("Checks profilers' decoders against real runtimes.",
               "plumbline");
  app.set_version_flag("--version", "plumbline " PLUMBLINE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Example:\n  plumbline explain '[231]' --python 3.12\n\n"
      "Exit status: 0, all is well; 1, a finding; 2, could not run.");

  std::map<std::string, std::unique_ptr<Command>> commands;
  std::vector<GivenArgument> given;
  for (const CommandSpec& spec : CommandsToDeclare(argc > 1 ? argv[1] : "")) {
    CLI::App* parser = app.add_subcommand(spec.name, spec.summary);
    parser->footer("Example:\n" + Indent(spec.example, "  "));
    Arguments arguments;
    Command& command = *(commands[spec.name] = spec.make());
    command.words.assign(argv, argv + argc);
    command.Declare(arguments);
    for (const Argument& argument : arguments.all()) {
      AddArgument(*parser, argument, given);
    }
  }
  try {
    app.parse(ReversedWords(argc, argv));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    std::string message = error.what();
    std::erase(message, kLiteralMark);
    throw InputError(Format("{}; see plumbline {}--help", message,
                            chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    PrintNote(app.help());
    return kCouldNotRun;
  }
  GuardFiles(given);
  const int status = commands.at(app.get_subcommands()[0]->get_name())->Run();
  harness::ThrowIfInterrupted();
  return status;
}

}  // namespace
}  // namespace plumbline::cli

int main(int argc, char** argv) {
  plumbline::harness::InstallInterruptHandlers();
  try {
    return plumbline::cli::Dispatch(argc, argv);
  } catch (const plumbline::harness::Interrupted& stop) {
    // Dying of the signal tells a calling shell to stop as well.
    std::signal(stop.signal, SIG_DFL);
    std::raise(stop.signal);
  } catch (const std::bad_alloc&) {
    plumbline::PrintNote("plumbline: out of memory");
  } catch (const std::exception& error) {
    plumbline::PrintNote("plumbline: " +
                         plumbline::PrintableLines(error.what()));
  }
  return plumbline::kCouldNotRun;
}
