#include "targets/pclntab/check.h"

#include <array>
#include <memory>

#include "plumbline/pclntab.h"
#include "plumbline/plumbline_pclntab.h"

namespace plumbline::targets::pclntab {
namespace {

namespace decoder = plumbline::pclntab;

// The model tells only three kinds apart.
Answer Refusal(std::string_view kind, size_t byte, ByteView file) {
  if (byte > file.size()) return {{}, "a fault past the end of the file"};
  if (kind == "not_elf" || kind == "no_table") return {{}, "no_table"};
  return {{}, kind == "unsupported" ? "unsupported" : "malformed"};
}

Answer Refusal(const decoder::Error& error, ByteView file) {
  return Refusal(Name(error.kind), error.byte, file);
}

template <typename Frames>
Answer AnswerOf(const Frames& frames) {
  return {Map(frames, [](const auto& frame) -> Frame {
    return {std::string(frame.function),
            std::string(frame.file),
            frame.address,
            frame.line,
            frame.start_line,
            static_cast<bool>(frame.wrapper)};
  })};
}

// It starts with too little room, as callers may.
Answer LookUp(const decoder::Table& table, ByteView file, uint64_t address) {
  std::vector<decoder::Frame> frames(2);
  const decoder::Chain chain = table.Lookup(address, frames);
  if (chain.error) return Refusal(*chain.error, file);
  frames.resize(chain.depth);
  if (chain.depth > 2) frames.resize(table.Lookup(address, frames).depth);
  return AnswerOf(frames);
}

Answer Symbolize(const decoder::Table& table, ByteView file, uint64_t address) {
  constexpr uint64_t kBias = 0x7f0000000000;
  decoder::Symbolizer symbolizer(table, kBias);
  Answer answer;
  for (std::optional<inlining::Site> site = {{address + kBias + 1}}; site;) {
    const std::optional<inlining::Symbol> symbol = symbolizer.Symbolize(*site);
    if (!symbol) break;
    if (symbol->exit != (symbol->function == "runtime.goexit")) {
      return {{}, "a wrong exit flag"};
    }
    answer.frames.push_back({std::string(symbol->function),
                             std::string(symbol->file), site->pc - kBias - 1,
                             symbol->line, symbol->start_line,
                             symbol->wrapper});
    site = symbol->parent;
  }
  return symbolizer.error() ? Refusal(*symbolizer.error(), file) : answer;
}

template <auto kAsk, bool kIndexed>
Lookup Open(ByteView file) {
  decoder::Table opened;
  const std::optional<decoder::Error> error = opened.Open(file);
  const auto table = std::make_shared<decoder::Table>();
  *table = decoder::Table(std::move(opened));
  if (kIndexed) table->BuildIndex();
  return [=](uint64_t address) {
    const Answer answer = kAsk(*table, file, address);
    return error && answer == Answer{} ? Refusal(*error, file) : answer;
  };
}

template <bool kIndexed>
Lookup OpenWithC(ByteView file) {
  plumbline_pclntab_error error{};
  const std::shared_ptr<plumbline_pclntab> table(
      plumbline_pclntab_open(file.data(), file.size(), &error),
      plumbline_pclntab_close);
  if (table && kIndexed) plumbline_pclntab_build_index(table.get());
  return [=](uint64_t address) mutable {
    const int depth = table ? plumbline_pclntab_lookup(table.get(), address,
                                                       nullptr, 0, &error)
                            : -1;
    if (depth < 0) return Refusal(error.kind, error.byte, file);
    std::vector<plumbline_pclntab_frame> frames(depth);
    plumbline_pclntab_lookup(table.get(), address, frames.data(), frames.size(),
                             nullptr);
    return AnswerOf(frames);
  };
}

}  // namespace

Lookup OpenWithOurs(ByteView file) { return Open<LookUp, false>(file); }
Lookup OpenWithOurIndex(ByteView file) { return Open<LookUp, true>(file); }

Verdict CheckOurs(ByteView file, const Answers& wanted, Laws laws) {
  static constexpr auto kWays =
      std::to_array<std::pair<const char*, Lookup (*)(ByteView)>>(
          {{"", OpenWithOurs},
           {"with the index, ", OpenWithOurIndex},
           {"through the C API, ", OpenWithC<false>},
           {"through the C API with the index, ", OpenWithC<true>},
           {"through the Symbolizer, ", Open<Symbolize, false>}});
  return laws.OneOf(kWays.size(), [&](size_t way) {
    Verdict finding = Check(file, wanted, kWays[way].second);
    if (finding) finding->detail.insert(0, kWays[way].first);
    return finding;
  });
}

}  // namespace plumbline::targets::pclntab
