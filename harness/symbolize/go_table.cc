#include "harness/symbolize/source.h"

namespace plumbline::harness {
namespace {

struct GoTable : SymbolSource {
  explicit GoTable(std::optional<pclntab::Error>& last) : error(last) {}

  std::vector<SourceFrame> FramesAt(uint64_t address) override {
    const pclntab::Chain chain = table.Lookup(address, room);
    if (chain.error) error = chain.error;
    std::vector<SourceFrame> frames;
    for (const pclntab::Frame& frame : std::span(room).first(chain.depth)) {
      frames.push_back(
          {std::string(frame.function), "", std::string(frame.file), frame.line,
           frame.start_line, true, frame.wrapper,
           frames.empty() ? std::nullopt : std::optional(frame.address)});
    }
    return frames;
  }

  pclntab::Table table;
  std::vector<pclntab::Frame> room{inlining::kMaxInlineDepth};
  std::optional<pclntab::Error>& error;
};

}  // namespace

std::unique_ptr<SymbolSource> OpenGoTable(
    ByteView file, std::optional<pclntab::Error>& error) {
  auto source = std::make_unique<GoTable>(error);
  error = source->table.Open(file);
  if (error) source.reset();
  return source;
}

}  // namespace plumbline::harness
