#include <array>

#include "decoders/pclntab/lookup.h"

namespace plumbline::pclntab {

struct Table::State : internal::Tables {};

Table::Table() = default;
Table::Table(Table&& other) noexcept = default;
Table& Table::operator=(Table&& other) noexcept = default;
Table::~Table() = default;

std::optional<Error> Table::Open(std::span<const uint8_t> file) {
  state_ = std::make_unique<State>();
  const std::optional<Error> error = state_->module.Open(file);
  if (error) state_.reset();
  return error;
}

void Table::BuildIndex() {
  if (state_) state_->index.emplace(state_->module);
}

Chain Table::Lookup(uint64_t address, std::span<Frame> frames) const noexcept {
  if (!state_) return {};
  return state_->Lookup(address, [frames](size_t depth, const Frame& frame) {
    if (depth < frames.size()) frames[depth] = frame;
  });
}

std::optional<inlining::Symbol> Symbolizer::Symbolize(inlining::Site site) {
  std::array<Frame, 2> frames;
  const Chain chain = table_.Lookup(site.pc - 1 - load_bias_, frames);
  if (chain.error) error_ = chain.error;
  if (chain.depth == 0) return std::nullopt;
  const Frame& frame = frames[0];
  inlining::Symbol symbol = {.function = frame.function,
                             .file = frame.file,
                             .line = frame.line,
                             .start_line = frame.start_line,
                             .wrapper = frame.wrapper,
                             .exit = frame.function == "runtime.goexit"};
  if (chain.depth > 1) symbol.parent = {frames[1].address + 1 + load_bias_};
  return symbol;
}

const char* Name(ErrorKind kind) noexcept {
  static constexpr auto kNames = std::to_array<const char*>(
      {"not_elf", "no_table", "unsupported", "truncated", "out_of_bounds",
       "out_of_order", "bad_varint", "missing_nul", "bad_mark",
       "endless_chain"});
  return kNames[static_cast<size_t>(kind)];
}

}  // namespace plumbline::pclntab
