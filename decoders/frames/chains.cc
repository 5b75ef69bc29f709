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
  const int32_t size = 8 + std::max({fields.next, fields.interpreter, fields.id,
                                     fields.native_id});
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
    Reread(memory, chain);
    address = thread.Get(fields.next);
  }
  return std::nullopt;
}

MaybeFault ChainReader::ReadLinks(Memory& memory, Chain& chain) {
  const Layout::Thread& fields = layout_.thread;
  uint64_t cframe = 0;
  uint64_t leaf = 0;
  uint64_t end = 0;
  MaybeFault fault;
  const auto read = [&](uint64_t object, Offset field, uint64_t& word) {
    if (!fault && Has(field)) fault = ReadWord(memory, At(object, field), word);
  };
  read(chain.address, fields.base_frame, end);
  read(chain.address, fields.cframe, cframe);
  read(chain.address, fields.frame, leaf);
  read(cframe, layout_.cframe.frame, leaf);
  if (!fault) fault = Follow(memory, leaf, end, chain);
  if (!fault) fault = CheckRoot(memory, chain, cframe);
  if (fault || JoinsItsCaller(memory, chain, cframe)) return fault;
  chain.links.clear();
  return Fault{FaultKind::kHalfLinked, chain.address};
}

void ChainReader::ReadAgain(Memory& memory, std::span<const Thread> threads,
                            Chains& chains) {
  link_count_ = 0;
  chains = {};
  for (const Thread& thread : threads) {
    Chain& chain = chains.threads.emplace_back(
        Chain{thread.state, thread.interpreter_id, thread.thread_id,
              thread.native_thread_id});
    Reread(memory, chain);
  }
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
    if (chain.links.empty() && MayBeUnlinked(link)) {
      return Fault{FaultKind::kHalfLinked, link.address};
    }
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
    if (frame.Get(fields.generator) != 0) {
      link.role = Link::Role::kGenerator;
      link.known_to_run = frame.Get<int32_t>(fields.stack_depth) == -1;
    }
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

// Where a cframe holds the leaf, compilers make a frame the leaf before they
// write its `previous`. That is settled by its first instruction.
bool ChainReader::MayBeUnlinked(const Link& leaf) const {
  return Has(layout_.cframe.frame) && leaf.role == Link::Role::kFunction &&
         leaf.instruction ==
             At(leaf.code, layout_.code.size + layout_.frame.lowest_offset);
}

// The thread's own, or the empty one that a greenlet puts on top of that.
bool ChainReader::IsFirstCFrame(Memory& memory, const Chain& chain,
                                uint64_t cframe) const {
  const Layout::CFrame& fields = layout_.cframe;
  const uint64_t root = At(chain.address, layout_.thread.root_cframe);
  uint64_t frame = 0;
  return cframe == root ||
         (Has(fields.frame) &&
          !ReadWord(memory, At(cframe, fields.frame), frame) && frame == 0 &&
          WordAt(memory, cframe, fields.previous) == root);
}

// A generator that yields clears its `previous`, so a chain read at that moment
// ends early, in a frame that looks sound.
MaybeFault ChainReader::CheckRoot(Memory& memory, const Chain& chain,
                                  uint64_t cframe) const {
  if (chain.links.empty()) return std::nullopt;
  const Link& root = chain.links.back();
  const Fault cut = {FaultKind::kCutShort, root.address};
  if (!root.ends_evaluation) return cut;
  if (root.role != Link::Role::kGenerator || root.known_to_run)
    return std::nullopt;

  // Before shims, a generator that C resumed can be the true root. Then every
  // cframe is accounted for by a frame.
  for (const Link& link : chain.links) {
    if (!link.ends_evaluation) continue;
    if (auto fault =
            ReadWord(memory, At(cframe, layout_.cframe.previous), cframe)) {
      return fault;
    }
  }
  return IsFirstCFrame(memory, chain, cframe) ? MaybeFault() : cut;
}

// Compilers also publish a cframe before they write its leaf, which is then
// null or old. The frames of a true one end at the leaf of the cframe before.
bool ChainReader::JoinsItsCaller(Memory& memory, const Chain& chain,
                                 uint64_t cframe) const {
  const Layout::CFrame& fields = layout_.cframe;
  if (!Has(fields.frame)) return true;
  if (chain.links.empty()) return IsFirstCFrame(memory, chain, cframe);
  // Snapshots before version 3 lack these words.
  uint64_t caller = 0;
  const uint64_t outer = WordAt(memory, cframe, fields.previous);
  if (outer == 0 || ReadWord(memory, At(outer, fields.frame), caller))
    return true;
  for (auto link = chain.links.begin(); link != chain.links.end(); ++link) {
    if (!link->ends_evaluation) continue;
    if (caller == (link + 1 == chain.links.end() ? 0 : link[1].address))
      return true;
    // throw() links in generators, which keep their old entry marks.
    if (link->role != Link::Role::kGenerator) break;
  }
  return false;
}

size_t SharedCallers(const Chain& first, const Chain& second) {
  if (first.fault || second.fault || first.thread_id != second.thread_id)
    return 0;
  const auto [ours, theirs] =
      std::mismatch(first.links.rbegin(), first.links.rend(),
                    second.links.rbegin(), second.links.rend());
  const auto equal = static_cast<size_t>(ours - first.links.rbegin());
  if (ours == first.links.rend() || theirs == second.links.rend()) return equal;
  // One more may be the same call, which has run on.
  Link moved = *theirs;
  moved.instruction = ours->instruction;
  return equal + (moved == *ours ? 1 : 0);
}

bool SameCalls(const Chain& first, const Chain& second) {
  return !second.fault && first.thread_id == second.thread_id &&
         first.links.size() == second.links.size() &&
         SharedCallers(first, second) == first.links.size();
}

}  // namespace plumbline::frames
