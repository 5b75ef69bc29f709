// Writes interpreters, threads and frames into a Heap.
#include <vector>

#include "oracles/frames/heap.h"
#include "oracles/frames/object_writer.h"

namespace plumbline::oracle::frames {
namespace {

constexpr uint64_t kOwnedByFrameObject = 2;
constexpr uint64_t kGarbage = 0xbadbadbadbad;

uint64_t InterpreterAddress(size_t index) { return (index + 1) << 20; }

// A thread's frames and cframes follow it.
uint64_t ThreadAddress(size_t interpreter, size_t thread) {
  return ThreadId(interpreter, thread) << 32;
}

class Writer {
 public:
  explicit Writer(const Process& process)
      : process_(process), build_(process.build), objects_(build_, heap_) {
    for (const Code& code : process.codes) {
      codes_.push_back(objects_.WriteCode(code, Damage::kNone));
    }
  }

  Heap Write() && {
    const size_t count = process_.interpreters.size();
    Put(Heap::kRuntime, kRuntimeInterpreters, InterpreterAddress(0));
    for (size_t i = 0; i < count; ++i) {
      const Interpreter& interpreter = process_.interpreters[i];
      const uint64_t address = InterpreterAddress(i);
      Put(address, kInterpreterId, i);
      Put(address, kInterpreterNext,
          NextPointer(interpreter.next, InterpreterAddress(0),
                      i + 1 < count ? InterpreterAddress(i + 1) : 0));
      Put(address, kInterpreterThreads,
          interpreter.threads.empty() ? 0 : ThreadAddress(i, 0));
      for (size_t t = 0; t < interpreter.threads.size(); ++t) WriteThread(i, t);
    }
    return std::move(heap_);
  }

 private:
  void Put(uint64_t object, const Row& field, uint64_t value, int size = 8) {
    heap_.Put(object, field[build_], value, size);
  }

  uint64_t Allocate(int size) {
    next_ += 0x100;
    heap_.Reserve(next_, size);
    return next_;
  }

  uint64_t NextPointer(Next next, uint64_t first, uint64_t sound) {
    if (next == Next::kUnmapped) return Heap::kUnmapped;
    if (next == Next::kStranger) return Allocate(0x100);
    return next == Next::kLoops ? first : sound;
  }

  void WriteThread(size_t interpreter, size_t index) {
    const auto& threads = process_.interpreters[interpreter].threads;
    const uint64_t address = ThreadAddress(interpreter, index);
    next_ = address + 0x1000;
    Put(address, kThreadInterpreter, InterpreterAddress(interpreter));
    Put(address, kThreadId, ThreadId(interpreter, index));
    Put(address, kThreadNativeId, index + 1);
    WriteCalls(address, threads[index].calls);
    Put(address, kThreadNext,
        NextPointer(threads[index].next, ThreadAddress(interpreter, 0),
                    index + 1 < threads.size()
                        ? ThreadAddress(interpreter, index + 1)
                        : 0));
  }

  // Oldest first, as the interpreter pushes them.
  void WriteCalls(uint64_t thread, const std::vector<Call>& calls) {
    const int python = process_.python();
    uint64_t top = 0;
    uint64_t cframe = thread + Unsigned(kThreadRootCframe[build_]);
    if (python <= 312) heap_.Reserve(cframe, 24);
    if (python >= 315) {
      top = WriteMarker(kOwnerShim, 0);
      Put(thread, kThreadBaseFrame, top);
    }
    std::vector<uint64_t> addresses(calls.size());
    for (size_t i = calls.size(); i-- > 0;) {
      const Call& call = calls[i];
      if (call.from_c && python >= 312) top = WriteMarker(kOwnerShim, top);
      if (call.from_c && python <= 312) {
        const uint64_t outer = cframe;
        cframe = Allocate(24);
        Put(cframe, kCframePrevious, outer);
      }
      top = addresses[i] = WriteFrame(call, top);
      if (call.below_hidden) top = WriteMarker(kOwnerHidden, top);
      Put(cframe, kCframeFrame, top);
    }
    for (size_t i = 0; i < calls.size(); ++i) {
      if (calls[i].damage == Damage::kFrameLoops) {
        Put(addresses[i], kFramePrevious, addresses[calls[i].loops_to]);
      }
    }
    Put(thread, kThreadCframe, cframe);
    Put(thread, kThreadFrame, top);
  }

  uint64_t WriteMarker(const Row& owner, uint64_t previous) {
    const uint64_t frame = Allocate(kFrameSize[build_]);
    Put(frame, kFramePrevious, previous);
    Put(frame, kFrameOwner, Unsigned(owner[build_]), 1);
    Put(frame, kFrameCode, kGarbage);
    return frame;
  }

  uint64_t WriteFrame(const Call& call, uint64_t previous) {
    const Damage damage = call.damage;
    if (damage == Damage::kFrameUnmapped) return Heap::kUnmapped;
    const Code& model = process_.codes[call.code];
    const uint64_t code = damage == Damage::kNone
                              ? codes_[call.code]
                              : objects_.WriteCode(model, damage);
    int unit = call.unit;
    if (damage == Damage::kInstructionAfterEnd) unit = model.units;
    if (damage == Damage::kInstructionBeforeStart) {
      unit = process_.python() <= 312 ? -2 : -1;
    }
    int copy = call.bytecode_copy;
    if (damage == Damage::kCopyIndexTooLarge) copy = ObjectWriter::kCopies;
    if (damage == Damage::kCopiesUnmapped) copy = 1;

    const uint64_t frame = Allocate(kFrameSize[build_]);
    const bool overwritten = damage == Damage::kFrameOverwritten;
    Put(frame, kFramePrevious,
        damage == Damage::kGeneratorYielded ? 0 : previous);
    Put(frame, kFrameCode, code + call.tagged);
    if (process_.python() == 310) {
      Put(frame, kObjectType, overwritten ? kGarbage : objects_.frame_type());
      Put(frame, kFrameInstructionIndex, Unsigned(unit), 4);
      Put(frame, kFrameGenerator, call.generator ? kGarbage : 0);
      return frame;
    }
    Put(frame, kFrameInstruction,
        objects_.Bytecode(code, copy) +
            Unsigned(2 * unit + (damage == Damage::kInstructionOdd)));
    Put(frame, kFrameBytecodeCopy, Unsigned(copy), 4);
    Put(frame, kFrameIsEntry, call.from_c, 1);
    const Row& owner = call.generator ? kOwnerGenerator : kOwnerThread;
    Put(frame, kFrameOwner,
        overwritten ? kOwnedByFrameObject : Unsigned(owner[build_]), 1);
    return frame;
  }

  const Process& process_;
  size_t build_;
  Heap heap_;
  ObjectWriter objects_;
  std::vector<uint64_t> codes_;
  uint64_t next_ = 0;
};

}  // namespace

Heap LayOut(const Process& process) { return Writer(process).Write(); }

}  // namespace plumbline::oracle::frames
