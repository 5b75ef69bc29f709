#include <fcntl.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>

#include "cli/command.h"
#include "harness/process/interrupt.h"
#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

// CLI11 reads "[a,b]" as a list and drops "[]", which would mangle a pasted
// table. This mark goes before such a word, and comes off before it is used.
constexpr char kLiteralMark = '\x1f';

std::vector<std::string> ReversedWords(const std::vector<std::string>& given) {
  std::vector<std::string> words;
  for (size_t i = given.size() - 1; i > 0; --i) {
    std::string word = given[i];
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

int Dispatch(CommandLine arguments) {
  for (const Command& command : Registered<Command>::All()) {
    if (arguments.words.size() < 2 || arguments.words[1] != command.name)
      continue;
    const int status = command.run(arguments);
    harness::ThrowIfInterrupted();
    return status;
  }
  arguments.Parse();
  return kCouldNotRun;
}

}  // namespace

std::optional<std::string> CommandLine::Peek(const std::string& option) const {
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == option && i + 1 < words.size()) return words[i + 1];
    if (words[i].starts_with(option + "="))
      return words[i].substr(option.size() + 1);
  }
  return std::nullopt;
}

void CommandLine::Parse() const {
  CLI::App app("Checks profilers' decoders against real runtimes.",
               "plumbline");
  app.set_version_flag("--version", "plumbline " PLUMBLINE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Example:\n  plumbline explain '[231]' --python 3.12\n\n"
      "Exit status: 0, all is well; 1, a finding; 2, could not run.");
  std::vector<GivenArgument> given;
  for (const Command& command : Registered<Command>::All()) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    parser->footer("Example:\n" + Indent(command.example, "  "));
    if (words.size() < 2 || words[1] != command.name) continue;
    for (const Argument& argument : all())
      AddArgument(*parser, argument, given);
  }
  try {
    app.parse(ReversedWords(words));
  } catch (const CLI::Success& request) {
    std::exit(app.exit(request));
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    std::string message = error.what();
    std::erase(message, kLiteralMark);
    throw InputError(Format("{}; see plumbline {}--help", message,
                            chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (app.get_subcommands().empty()) PrintNote(app.help());
  GuardFiles(given);
}

}  // namespace plumbline::cli

int main(int argc, char** argv) {
  // A file of ours must not take the place of a closed stream. These stand-ins
  // are open the wrong way, so that using one still fails.
  for (const int stream : {0, 1, 2}) {
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == 0 ? O_WRONLY : O_RDONLY);
  }
  plumbline::harness::InstallInterruptHandlers();
  try {
    return plumbline::cli::Dispatch({{}, {argv, argv + argc}});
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
