#include "targets/inlining/stacks_json.h"

#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::targets::inlining {
namespace {

using oracle::inlining::Line;
using oracle::inlining::Refusal;
using oracle::inlining::Symbol;

std::string Hex(uint64_t address) { return Format("{:#x}", address); }

Line ReadLine(const JsonView& view) {
  Line line{view["function"].String()};
  view.Read("file", line.file);
  view.Read("line", line.line);
  return line;
}

Json ToJson(const Location& location) {
  const auto json = [](const Line& line) -> Json {
    return {
        {"function", line.function}, {"file", line.file}, {"line", line.line}};
  };
  return {{"address", Hex(location.address)},
          {"lines", Map(location.lines, json)}};
}

}  // namespace

void AddSymbol(const JsonView& item, Symbols& symbols) {
  Symbol symbol{ReadLine(item)};
  symbol.exit = symbol.line.function == "runtime.goexit";
  item.Read("start_line", symbol.line.start_line);
  item.Read("parent", symbol.parent);
  item.Read("wrapper", symbol.wrapper);
  item.Read("exit", symbol.exit);
  const auto pc = item["pc"].Integer<uint64_t>();
  if (symbols.try_emplace(pc, symbol).first->second != symbol) {
    item.Fail("an earlier symbol says something else of pc " + Hex(pc));
  }
}

bool IsUnderInput(const JsonView& file) {
  return !file.Find("samples") && file.Find("input");
}

Input ReadInput(const JsonView& file) {
  const JsonView view = IsUnderInput(file) ? file["input"] : file;
  Input input;
  for (const JsonView& item : view["symbols"].Items())
    AddSymbol(item, input.symbols);
  for (const JsonView& item : view["samples"].Items()) {
    input.stacks.push_back({item["stack"].Integers<uint64_t>()});
    item.Read("count", input.stacks.back().count);
  }
  return input;
}

Json ToJson(const Input& input) {
  Json symbols = Json::array();
  for (const auto& [pc, symbol] : input.symbols) {
    Json& item = symbols.emplace_back(
        Json::object({{"pc", Hex(pc)},
                      {"function", symbol.line.function},
                      {"file", symbol.line.file},
                      {"line", symbol.line.line},
                      {"start_line", symbol.line.start_line}}));
    if (symbol.parent) item["parent"] = Hex(*symbol.parent);
    if (symbol.wrapper) item["wrapper"] = true;
    if (symbol.exit) item["exit"] = true;
  }
  Json samples = Json::array();
  for (const Stack& stack : input.stacks)
    samples.push_back({{"stack", Map(stack.pcs, Hex)}, {"count", stack.count}});
  return {{"symbols", symbols}, {"samples", samples}};
}

Profile ReadProfile(const JsonView& view) {
  const auto all = Map(view["locations"].Items(), [](const JsonView& item) {
    return Location{item["address"].Integer<uint64_t>(),
                    Map(item["lines"].Items(), ReadLine)};
  });
  Profile profile;
  for (const JsonView& item : view["samples"].Items()) {
    std::vector<Location> locations;
    for (const JsonView& index : item["locations"].Items()) {
      if (index.Integer<size_t>() >= all.size()) index.Fail("no such location");
      locations.push_back(all[index.Integer<size_t>()]);
    }
    profile.counts[locations] += item["count"].Integer<uint64_t>();
  }
  if (const auto refused = view.Find("refused")) {
    for (const JsonView& item : refused->Items()) {
      profile.refusals.push_back({item["sample"].Integer<size_t>(),
                                  item["kind"].String(),
                                  item["frame"].Integer<size_t>()});
    }
  }
  return profile;
}

Json ToJson(const Profile& profile) {
  std::map<Location, size_t> indexes;
  for (const auto& sample : profile.counts) {
    for (const Location& location : sample.first) indexes[location];
  }
  Json locations = Json::array();
  for (auto& [location, index] : indexes) {
    index = locations.size();
    locations.push_back(ToJson(location));
  }
  Json samples = Json::array();
  for (const auto& [stack, count] : profile.counts) {
    Json ids = Json::array();
    for (const Location& location : stack) ids.push_back(indexes.at(location));
    samples.push_back({{"locations", ids}, {"count", count}});
  }
  Json json = {{"locations", locations}, {"samples", samples}};
  for (const Refusal& refusal : profile.refusals) {
    json["refused"].push_back({{"sample", refusal.stack},
                               {"kind", refusal.kind},
                               {"frame", refusal.frame}});
  }
  return json;
}

}  // namespace plumbline::targets::inlining
