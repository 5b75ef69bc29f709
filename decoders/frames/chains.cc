#include "chains.h"

#include <algorithm>
#include <bit>

namespace plumbline::frames {
namespace {

// Brent's test, which needs no table: a chain that loops comes back to the link
// at the last power of two. Then drops the links that repeat earlier ones.
bool TrimCycle(std::vector<Link>& links, uint64_t next) {
  if (links.empty()) return false;
  const size_t mark = std::bit_floor(links.size()) - 1;
  if (links[mark].address != next) return false;
  const size_t period = links.size() - mark;
  size_t end = period;
  while (end < links.size() &&
         links[end].address != links[end - period].address) {
    ++end;
  }
  links.resize(end);
  return true;
}

}  // namespace

ChainReader::ChainReader(const Layout& layout, uint64_t runtime,
                         const Limits& limits)
    : layout_(layout), runtime_(runtime), limits_(limits) {}

void ChainReader::Read(Memory& memory, Chains& chains) {
  states_.clear();
  thread_count_ = 0;
  link_count_ = 0;
  chains.fault = ReadInterpreters(memory, chains);
  chains.threads.resize(thread_count_);
}

MaybeFault ChainReader::Visit(uint64_t state) {
  if (states_.size() >= limits_.threads) {
    return Fault{FaultKind::kOverLimit, state};
  }
  if (!states_.insert(state).second) return Fault{FaultKind::kCycle, state};
  return std::nullopt;
}

MaybeFault ChainReader::ReadInterpreters(Memory& memory, Chains& chains) {
  uint64_t pointer = At(runtime_, layout_.runtime.interpreters);
  while (true) {
    uint64_t interpreter = 0;
    if (auto fault = ReadWord(memory, pointer, interpreter)) return fault;
    if (interpreter == 0) return std::nullopt;
    if (auto fault = Visit(interpreter)) return fault;
    if (auto fault = ReadThreads(memory, interpreter, chains)) return fault;
    pointer = At(interpreter, layout_.interpreter.next);
  }
}

MaybeFault ChainReader::ReadThreads(Memory& memory, uint64_t interpreter,
                                    Chains& chains) {
  uint64_t id = 0;
  uint64_t address = 0;
  const Layout::Interpreter& owner = layout_.interpreter;
  if (auto fault = ReadWord(memory, At(interpreter, owner.id), id)) {
    return fault;
  }
  if (auto fault = ReadWord(memory, At(interpreter, owner.threads), address)) {
    return fault;
  }
  const Layout::Thread& fields = layout_.thread;
  const int32_t size =
      8 + std::max({fields.next, fields.interpreter, fields.id, fields.frame,
                    fields.native_id, fields.cframe, fields.base_frame});
  while (address != 0) {
    if (auto fault = Visit(address)) return fault;
    Record thread;
    if (auto fault = thread.Read(memory, address, size)) return fault;
    // A thread state has no type, but it points back at its interpreter.
    if (thread.Get(fields.interpreter) != interpreter) {
      return Fault{FaultKind::kWrongType, address};
    }
    if (thread_count_ == chains.threads.size()) chains.threads.emplace_back();
    Chain& chain = chains.threads[thread_count_++];
    chain.address = address;
    chain.interpreter_id = static_cast<int64_t>(id);
    chain.thread_id = thread.Get(fields.id);
    chain.native_thread_id = thread.Get(fields.native_id);
    chain.links.clear();
    chain.fault = ReadLinks(memory, thread, chain);
    address = thread.Get(fields.next);
  }
  return std::nullopt;
}

MaybeFault ChainReader::ReadLinks(Memory& memory, const Record& thread,
                                  Chain& chain) {
  uint64_t address = thread.Get(layout_.thread.frame);
  if (Has(layout_.cframe.frame)) {
    const uint64_t cframe = thread.Get(layout_.thread.cframe);
    if (auto fault =
            ReadWord(memory, At(cframe, layout_.cframe.frame), address)) {
      return fault;
    }
  }
  // Null where the layout has no base frame.
  const uint64_t end = thread.Get(layout_.thread.base_frame);
  if (auto fault = Follow(memory, address, end, chain)) return fault;
  return CheckRoot(memory, thread, chain);
}

void ChainReader::ReadParked(Memory& memory, std::span<const uint64_t> leaves,
                             Chains& chains) {
  link_count_ = 0;
  chains = {};
  for (const uint64_t leaf : leaves) {
    Chain& chain = chains.threads.emplace_back(Chain{.address = leaf});
    chain.fault = Follow(memory, leaf, 0, chain);
  }
}

MaybeFault ChainReader::Follow(Memory& memory, uint64_t address, uint64_t end,
                               Chain& chain) {
  while (address != end) {
    if (address == 0) {
      // A greenlet's chain has no base frame, and ends in its own shim.
      if (!chain.links.empty() && chain.links.back().role == Link::Role::kShim)
        break;
      return Fault{FaultKind::kCutShort, chain.address};
    }
    if (TrimCycle(chain.links, address)) {
      return Fault{FaultKind::kCycle, address};
    }
    if (++link_count_ > limits_.frames) {
      return Fault{FaultKind::kOverLimit, address};
    }
    Link link{.address = address};
    if (auto fault = ReadLink(memory, link, address)) return fault;
    chain.links.push_back(link);
  }
  return std::nullopt;
}

MaybeFault ChainReader::ReadLink(Memory& memory, Link& link,
                                 uint64_t& previous) {
  const Layout::Frame& fields = layout_.frame;
  Record frame;
  if (auto fault = frame.Read(memory, link.address, fields.size)) return fault;
  previous = frame.Get(fields.previous);

  if (Has(fields.instruction_index)) {
    if (!frame_type_.Includes(memory, layout_,
                              frame.Get(layout_.object.type))) {
      return Fault{FaultKind::kWrongType, link.address};
    }
    if (frame.Get(fields.generator) != 0) link.role = Link::Role::kGenerator;
    link.code = frame.Get(fields.code);
    link.instruction = static_cast<uint64_t>(
        int64_t{frame.Get<int32_t>(fields.instruction_index)} * 2);
    link.ends_evaluation = true;
    return std::nullopt;
  }

  // The owner comes first: a shim's other fields may never have been written.
  const int32_t owner = frame.Get<uint8_t>(fields.owner);
  if (owner == layout_.owner.shim) {
    link.role = Link::Role::kShim;
    link.ends_evaluation = true;
  } else if (owner == layout_.owner.hidden) {
    link.role = Link::Role::kHidden;
  } else if (owner == layout_.owner.thread ||
             owner == layout_.owner.generator) {
    if (owner == layout_.owner.generator) link.role = Link::Role::kGenerator;
    link.code = frame.Get(fields.code) & ~fields.code_tag_bits;
    link.instruction = frame.Get(fields.instruction);
    link.bytecode_copy = frame.Get<uint32_t>(fields.bytecode_copy);
    link.ends_evaluation = frame.Get<uint8_t>(fields.is_entry) != 0;
  } else {
    return Fault{FaultKind::kBadOwner, link.address};
  }
  return std::nullopt;
}

// A generator that yields clears its `previous`, so a chain read at that moment
// ends early, in a frame that looks sound.
MaybeFault ChainReader::CheckRoot(Memory& memory, const Record& thread,
                                  const Chain& chain) const {
  if (chain.links.empty()) return std::nullopt;
  const Link& root = chain.links.back();
  const Fault cut = {FaultKind::kCutShort, root.address};
  if (!root.ends_evaluation) return cut;
  if (root.role != Link::Role::kGenerator) return std::nullopt;

  // Before shims, a generator that C resumed can be the true root. Then every
  // cframe is accounted for by a frame.
  uint64_t cframe = thread.Get(layout_.thread.cframe);
  for (const Link& link : chain.links) {
    if (!link.ends_evaluation) continue;
    if (auto fault =
            ReadWord(memory, At(cframe, layout_.cframe.previous), cframe)) {
      return fault;
    }
  }
  if (cframe != At(chain.address, layout_.thread.root_cframe)) return cut;
  return std::nullopt;
}

bool SameCalls(const Chain& first, const Chain& second) {
  if (second.fault || first.thread_id != second.thread_id ||
      first.links.size() != second.links.size()) {
    return false;
  }
  if (first.links.empty()) return true;
  Link leaf = second.links.front();
  leaf.instruction = first.links.front().instruction;
  return leaf == first.links.front() &&
         std::equal(first.links.begin() + 1, first.links.end(),
                    second.links.begin() + 1);
}

}  // namespace plumbline::frames
