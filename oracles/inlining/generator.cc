#include "oracles/inlining/generator.h"

#include <algorithm>
#include <array>

namespace plumbline::oracle::inlining {
namespace {

constexpr uint64_t kExitPc = 0x400001;
constexpr uint64_t kUnknownPc = 0x7f0000001001;
constexpr size_t kMostStacks = 8;
constexpr size_t kMostFrames = 24;

Line ChooseLine(size_t choice, int64_t line) {
  // The last three differ only in their type arguments, or in their start line.
  static constexpr std::array<std::string_view, 8> kNames = {
      "main.a", "main.b",      "main.c",    "main.d",
      "main.e", "main.G[int]", "main.G[T]", "main.a"};
  const size_t which = choice % kNames.size();
  const bool line_directive = choice / kNames.size() % 4 == 3;
  return {std::string(kNames[which]), line_directive ? "gram.y" : "main.go",
          static_cast<int64_t>(10 * which), line};
}

class Program {
 public:
  Program() {
    // Under a sanitizer, growing is slow.
    pcs_.reserve(kMostFrames);
    stack_.reserve(2 * kMostFrames);
    input_.stacks.reserve(kMostStacks);
    input_.symbols[kExitPc] = {
        {"runtime.goexit", "asm.s", 1, 2}, {}, false, true};
    Define(0, 0, std::nullopt);
  }

  void Apply(Choices record) {
    const size_t step = record.Below(8);
    const size_t pick = record.Byte();
    const size_t first = record.Byte();
    const size_t second = record.Byte();
    // Counted from the newest, so that a small change stays a small one.
    const uint64_t pc = pcs_[pcs_.size() - 1 - pick % pcs_.size()];
    if (step < 2) {
      Call(pc, first, second);
    } else if (step < 4) {
      Sample(pick, first, second);
    } else if (step < 6) {
      Define(first, second, pc);
      if (step == 5) Call(pcs_.back(), 0, second / 16);
    } else if (step == 6) {
      // A function, perhaps a wrapper, that already has calls inlined into it.
      Define(first, second, std::nullopt);
      for (size_t i = 1; i <= pick % 4; ++i)
        Define(first + i * (pick / 4 % 4), 0, pcs_.back());
      if (pick / 16 % 2 == 1) Call(pcs_.back(), 0, second / 16);
    } else {
      const size_t at = std::min(first % 4, stack_.size());
      stack_.insert(stack_.begin() + static_cast<ptrdiff_t>(at),
                    second % 4 == 3 ? kExitPc : kUnknownPc + second % 4);
    }
  }

  Input Finish() {
    Sample(0, 0, 0);
    // Symbols that no stack reaches would only clutter a finding.
    Symbols reached;
    for (const Stack& stack : input_.stacks) {
      for (std::optional<uint64_t> pc : stack.pcs) {
        while (pc && input_.symbols.contains(*pc)) {
          pc = reached.insert(input_.symbols.extract(*pc))
                   .position->second.parent;
        }
      }
    }
    input_.symbols = std::move(reached);
    return std::move(input_);
  }

 private:
  void Define(size_t name, size_t flags, std::optional<uint64_t> parent) {
    // Not in order of definition, so that sorting has work to do.
    const uint64_t pc = 0x401001 + pcs_.size() * 0x95 % 0x1000;
    pcs_.push_back(pc);
    input_.symbols.try_emplace(
        pc, Symbol{ChooseLine(name, static_cast<int64_t>(flags / 4 % 4)),
                   parent, flags % 4 == 3});
  }

  void Call(uint64_t pc, size_t shape, size_t times) {
    std::vector<uint64_t> frames = ChainOf(input_.symbols, pc).pcs;
    if (shape % 8 == 6) frames.resize(1);
    if (shape % 8 == 7 && frames.size() > 1) {
      const size_t lost = 1 + shape / 8 % (frames.size() - 1);
      frames.erase(frames.begin() + static_cast<ptrdiff_t>(lost));
    }
    for (size_t i = 0; i <= (times % 4 < 2 ? 0 : 1 + times / 4 % 4); ++i) {
      stack_.insert(stack_.begin(), frames.begin(), frames.end());
    }
    stack_.resize(std::min(stack_.size(), kMostFrames));
  }

  // Frames skipped at the leaf can leave a mark there; frames cut at the root
  // can end the stack inside a group.
  void Sample(size_t count, size_t trim, size_t after) {
    const size_t skip = std::min(trim % 2 * (trim / 2 % 4), stack_.size());
    Stack sample{{stack_.begin() + static_cast<ptrdiff_t>(skip), stack_.end()},
                 1 + count % 4};
    if (trim / 8 % 2 == 1) {
      sample.pcs.resize(std::min(sample.pcs.size(), trim / 16 % 8));
    } else {
      sample.pcs.push_back(kExitPc);
    }
    if (input_.stacks.size() < kMostStacks)
      input_.stacks.push_back(std::move(sample));
    if (after % 4 == 3) stack_.clear();
  }

  Input input_;
  std::vector<uint64_t> pcs_;
  std::vector<uint64_t> stack_;
};

constexpr uint64_t kDeepChainPc = 0x10000;

uint64_t ChoosePc(Choices& choices) {
  const uint64_t value = choices.Byte();
  if (value == 255) return UINT64_MAX;
  if (value == 254) return kDeepChainPc;
  return value < 224 ? value % 16 : value << 40;
}

}  // namespace

Input GenerateProgram(Choices choices) {
  Program program;
  while (!choices.empty()) program.Apply(choices.Record(kRecordSize));
  return program.Finish();
}

std::vector<Input> LargeInputs() {
  // Two stacks that differ only in their last PC, and its name's last letter.
  const auto make = [](size_t pcs, size_t chain, size_t folders,
                       uint64_t count) {
    std::string path;
    for (size_t i = 0; i < folders; ++i) path += "example.com/module/";
    Input input = {{}, {{{}, count}}};
    for (size_t i = 0; i <= pcs; ++i) {
      const uint64_t pc = 0x401001 + 16 * i;
      input.symbols[pc].line = {path + "main.f" + std::to_string(i),
                                path + "main.go", 1,
                                70'000 + static_cast<int64_t>(i)};
      if ((i + 1) % chain != 0 && i + 2 < pcs)
        input.symbols[pc].parent = pc + 16;
      if (i < pcs) input.stacks[0].pcs.push_back(pc);
    }
    input.stacks.resize(3, Stack(input.stacks[0]));
    input.stacks[1].pcs.back() += 16;
    return input;
  };
  return {make(100, 1, 0, 1),
          make(600, 2, 0, 1),
          make(1100, 1, 0, 1),
          make(80, 70, 0, 1),
          make(4, 2, 6, 1),
          make(4, 2, 60, 1),
          make(2, 1, 0, 40'000),
          make(2, 1, 0, 3'000'000'001),
          make(2, 1, 0, 5'000'000'000'001)};
}

Input GenerateAnything(Choices choices) {
  Input input;
  const size_t header = choices.Byte();
  if (header >= 254) {
    for (size_t i = 0; i < kDeepestChain + header - 254; ++i) {
      input.symbols[kDeepChainPc + i] = {{}, kDeepChainPc + i + 1, true};
    }
  }
  for (size_t i = 0; i < header % 16; ++i) {
    const uint64_t pc = ChoosePc(choices);
    const uint64_t parent = ChoosePc(choices);
    const size_t flags = choices.Byte();
    Symbol symbol{
        ChooseLine(choices.Byte(), static_cast<int64_t>(flags / 64) - 1),
        std::nullopt, flags / 2 % 4 == 3, flags / 8 % 8 == 7};
    if (flags % 2 == 1) symbol.parent = parent;
    input.symbols.try_emplace(pc, symbol);
  }
  while (!choices.empty() && input.stacks.size() < kMostStacks) {
    Stack& stack = input.stacks.emplace_back();
    stack.count = choices.OneOf<uint64_t>(
        {1, 1, 2, 0, 1000, kLargestCount - 1, kLargestCount, UINT64_MAX});
    stack.pcs.resize(choices.Below(kMostFrames / 2));
    for (uint64_t& pc : stack.pcs) pc = ChoosePc(choices);
  }
  return input;
}

}  // namespace plumbline::oracle::inlining
