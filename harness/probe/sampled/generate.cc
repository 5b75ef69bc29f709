#include "harness/probe/sampled/program.h"

#include <algorithm>
#include <map>
#include <set>

#include "harness/runtime/install.h"
#include "oracles/choices.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness::sampled {
namespace {

using Strings = std::vector<std::string>;

Strings StringsOf(std::string_view text, std::string_view separators) {
  const std::vector<std::string_view> words = Split(text, separators);
  return {words.begin(), words.end()};
}

struct Template {
  bool always_inlined = false;
  std::vector<Strings> routes;  // By their lines' labels.
  Strings lines;
};

// Programs that differ in any way share no name, so that the profile of one is
// never judged as another's.
uint64_t Salt(const std::string& language, const Strings& constructs,
              Size size) {
  const std::set<std::string> chosen(constructs.begin(), constructs.end());
  return *ParseNumber<uint64_t>(
      Fingerprint(Format("{} {} {}", language,
                         Join(Strings(chosen.begin(), chosen.end()), ","),
                         static_cast<int>(size))),
      16);
}

class Generator {
 public:
  Generator(const std::string& language, uint64_t seed, uint64_t salt,
            Size size)
      : program_{language, seed}, random_(seed ^ salt), size_(size) {
    const std::string file =
        ReadFile(DataRoot() + "/probe/languages/" + language + "/program.txt");
    Template* current = nullptr;
    for (std::string_view line : SplitLines(file)) {
      if (line.starts_with("== ")) {
        line.remove_prefix(3);
        current = &templates_[std::string(TakeWord(line, " "))];
        current->always_inlined = Trim(line).starts_with("inline");
        if (current->always_inlined) TakeWord(line, " ");
        for (const std::string& route :
             StringsOf(line.empty() ? "0/1" : line, "/"))
          current->routes.push_back(StringsOf(route, " "));
      } else if (current != nullptr) {
        current->lines.emplace_back(line);
      } else {
        const std::string_view key = TakeWord(line, " ");
        if (key == "file") program_.file = Trim(line);
        if (key == "advice") program_.advice = Trim(line);
        if (key == "build") program_.build = StringsOf(line, " ");
        if (key == "run") program_.run = StringsOf(line, " ");
        if (key == "branch") branches_.push_back(StringsOf(line, ": "));
      }
    }
  }

  Program Run(const Strings& constructs) && {
    Strings known;
    for (const Strings& branch : branches_) known.push_back(branch[0]);
    for (const std::string& construct : constructs) {
      if (!IsAmong(construct, known))
        FailUnknown("construct", construct, known);
    }
    for (const std::string& line : templates_.at("start").lines) AddLine(line);
    std::vector<int> heads;
    for (const Strings& branch : branches_) {
      if (!constructs.empty() && !IsAmong(branch[0], constructs)) continue;
      Strings layers(branch.begin() + 1, branch.end());
      if (size_ == Size::kSmallest) std::erase(layers, "plain");
      heads.push_back(
          Write(layers[0], Layer({layers.begin() + 1, layers.end()})));
      program_.functions.back().construct = branch[0];
    }
    const std::string root = program_.functions[Write("root", heads)].name;
    AddLine("");
    for (const std::string& line : templates_.at("end").lines)
      AddLine(ReplaceAll(line, "{root}", root));
    return std::move(program_);
  }

 private:
  // The functions that start with the first of these layers. Branches that end
  // alike share them.
  std::vector<int> Layer(const Strings& layers) {
    if (layers.empty() || pools_.contains(layers)) return pools_[layers];
    const std::vector<int> callees = Layer({layers.begin() + 1, layers.end()});
    pools_[layers] = {Write(layers[0], callees)};
    if (size_ == Size::kWhole)
      pools_[layers].push_back(Write(layers[0], callees));
    return pools_[layers];
  }

  std::string NewName() {
    std::string name(kNamePrefix);
    while (name.size() < kNameSize)
      name +=
          {"bdfghklmnprstvwz"[random_.Below(16)], "aeiou"[random_.Below(5)]};
    return Contains(program_.text, name) ? NewName() : name;
  }

  void AddLine(std::string line) {
    for (size_t at = 0; (at = line.find("{k}")) != std::string::npos;)
      line.replace(at, 3, std::to_string(3 + 2 * random_.Below(498)));
    program_.text += line + "\n";
    ++line_;
  }

  // The lines that start with * are repeated for each callee.
  static Template ForEachCallee(const Template& root, size_t callees) {
    const auto is_repeated = [](const std::string& line) {
      return line.starts_with('*');
    };
    const auto first = std::ranges::find_if(root.lines, is_repeated);
    const auto end = std::find_if_not(first, root.lines.end(), is_repeated);
    Template all = {.lines = {root.lines.begin(), first}};
    for (size_t i = 0; i < callees; ++i) {
      for (auto line = first; line != end; ++line)
        all.lines.push_back(
            ReplaceAll(line->substr(1), "{call}", Format("{{call{}}}", i)));
      all.routes.push_back({std::to_string(i)});
    }
    all.lines.insert(all.lines.end(), end, root.lines.end());
    return all;
  }

  int Write(const std::string& kind, std::vector<int> callees) {
    const Template form =
        kind == "root" ? ForEachCallee(templates_.at(kind), callees.size())
                       : templates_.at(kind);
    for (size_t i = callees.size(); i > 1; --i)
      std::swap(callees[i - 1], callees[random_.Below(i)]);
    if (callees.size() == 1 && kind != "root") callees.push_back(callees[0]);
    for (size_t gap = 1 + (size_ == Size::kWhole ? random_.Below(3) : 0);
         gap > 0; --gap)
      AddLine("");
    Function function = {NewName(), {line_ + 1}, {}, form.always_inlined};
    std::map<std::string, int> labelled;
    for (std::string line : form.lines) {
      if (const size_t at = line.rfind(" @"); at != std::string::npos) {
        labelled[line.substr(at + 2)] = line_ + 1;
        if (line.ends_with('^')) function.starts.push_back(line_ + 1);
        if (line.ends_with('$')) function.ends.push_back(line_ + 1);
        line.resize(at);
      }
      for (size_t i = 0; i < callees.size(); ++i) {
        const std::string& name = program_.functions[callees[i]].name;
        if (Contains(line, Format("{{call{}}}", i)))
          labelled[std::to_string(i)] = line_ + 1;
        line = ReplaceAll(ReplaceAll(line, Format("{{call{}}}", i), name),
                          Format("{{name{}}}", i), name);
      }
      AddLine(ReplaceAll(line, "{f}", function.name));
    }
    function.ends.push_back(line_);
    for (size_t i = 0; i < form.routes.size() && !callees.empty(); ++i) {
      const auto call = ParseNumber<size_t>(form.routes[i].back());
      Route& route = function.routes.emplace_back(
          Route{.callee = call ? callees.at(*call) : -1});
      for (const std::string& label : form.routes[i])
        route.lines.push_back(labelled.at(label));
    }
    program_.functions.push_back(std::move(function));
    return static_cast<int>(program_.functions.size()) - 1;
  }

  Program program_;
  oracle::Random random_;
  Size size_;
  int line_ = 0;
  std::map<std::string, Template> templates_;
  std::vector<Strings>
      branches_;  // A construct, and then its layers' templates.
  std::map<Strings, std::vector<int>> pools_;
};

}  // namespace

Strings Languages() {
  return Map(ListDirectory(DataRoot() + "/probe/languages"), BaseName);
}

Program Generate(const std::string& language, uint64_t seed,
                 const Strings& constructs, Size size) {
  const Strings known = Languages();
  if (!IsAmong(language, known)) FailUnknown("language", language, known);
  return Generator(language, seed, Salt(language, constructs, size), size)
      .Run(constructs);
}

}  // namespace plumbline::harness::sampled
