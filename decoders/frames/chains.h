// Follows the linked lists: interpreters, their threads, and their frames.
// Code objects are left for later, so that the parts of a sample that change
// fastest are read close together, and can be read again cheaply.
#ifndef DECODERS_FRAMES_CHAINS_H_
#define DECODERS_FRAMES_CHAINS_H_

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "objects.h"

namespace plumbline::frames {

/// One frame, as the interpreter stores it.
struct Link {
  enum class Role : uint8_t { kFunction, kGenerator, kShim, kHidden };

  uint64_t address = 0;
  uint64_t code = 0;
  uint64_t instruction = 0;  ///< A pointer, or on 3.10 a byte offset.
  uint32_t bytecode_copy = 0;
  Role role = Role::kFunction;
  bool ends_evaluation = false;
  bool known_to_run = false;  ///< Only a generator of 3.10 says.

  [[nodiscard]] bool runs_code() const { return role <= Role::kGenerator; }
  friend bool operator==(const Link&, const Link&) = default;
};

/// One thread state, as the interpreter stores it.
struct Chain {
  uint64_t address = 0;
  int64_t interpreter_id = 0;
  uint64_t thread_id = 0;
  uint64_t native_thread_id = 0;
  std::vector<Link> links;  ///< Leaf first.
  MaybeFault fault;
};

struct Chains {
  std::vector<Chain> threads;
  MaybeFault fault;
};

class ChainReader {
 public:
  ChainReader(const Layout& layout, uint64_t runtime, const Limits& limits)
      : layout_(layout), runtime_(runtime), limits_(limits) {}

  /// Replaces `chains`, and reuses its storage.
  void Read(Memory& memory, Chains& chains);

  /// The same for threads that were listed before.
  void ReadAgain(Memory& memory, std::span<const Thread> threads,
                 Chains& chains);

  /// The same for chains that no thread runs, each from its leaf.
  void ReadParked(Memory& memory, std::span<const uint64_t> leaves,
                  Chains& chains);

  /// Replaces the links of one thread, and its fault.
  void Reread(Memory& memory, Chain& chain) {
    chain.links.clear();
    chain.fault = ReadLinks(memory, chain);
  }

  /// Appends the links from `address` to `end`, or to a null pointer.
  MaybeFault Follow(Memory& memory, uint64_t address, uint64_t end,
                    Chain& chain);

 private:
  MaybeFault ReadInterpreters(Memory& memory, Chains& chains);
  MaybeFault ReadThreads(Memory& memory, uint64_t interpreter, Chains& chains);
  MaybeFault ReadLinks(Memory& memory, Chain& chain);
  MaybeFault ReadLink(Memory& memory, Link& link, uint64_t& previous);
  [[nodiscard]] bool MayBeUnlinked(const Link& leaf) const;
  bool IsFirstCFrame(Memory& memory, const Chain& chain, uint64_t cframe) const;
  MaybeFault CheckRoot(Memory& memory, const Chain& chain,
                       uint64_t cframe) const;
  bool JoinsItsCaller(Memory& memory, const Chain& chain,
                      uint64_t cframe) const;
  MaybeFault Visit(uint64_t state);

  const Layout& layout_;
  uint64_t runtime_;
  Limits limits_;
  BuiltinType frame_type_{"frame", layout_.frame_object.size};

  // For the current Read.
  std::unordered_set<uint64_t> states_;
  size_t thread_count_ = 0;
  size_t link_count_ = 0;
};

/// True if two readings show the same calls. The leaf may have run on.
[[nodiscard]] bool SameCalls(const Chain& first, const Chain& second);

/// How many links at the root end show the same calls in two whole readings.
[[nodiscard]] size_t SharedCallers(const Chain& first, const Chain& second);

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_CHAINS_H_
