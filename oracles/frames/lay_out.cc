// Writes a model process into a Heap: its threads, their frames, and the
// objects that those lead to.
#include <algorithm>
#include <string_view>

#include "oracles/frames/heap.h"
#include "oracles/linetable/generator.h"

namespace plumbline::oracle::frames {
namespace {

constexpr uint64_t kOwnedByFrameObject = 2;
constexpr uint64_t kGarbage = 0xbadbadbadbad;
constexpr uint64_t kHugeLength = uint64_t{1} << 40;
constexpr int kCopies = 3;  // Of each code object's bytecode.

uint64_t Unsigned(int value) { return static_cast<uint64_t>(value); }

uint64_t InterpreterAddress(size_t index) { return (index + 1) << 20; }

// A thread's frames and cframes follow it.
uint64_t ThreadAddress(size_t interpreter, size_t thread) {
  return ThreadId(interpreter, thread) << 32;
}

// One entry for each unit.
std::string EncodeLines(const Code& code, int python) {
  if (!code.table.empty()) return code.table;
  std::vector<linetable::Run> runs(code.lines.size(), {2});
  for (size_t i = 0; i < runs.size(); ++i) {
    if (const auto line = code.lines[i]) runs[i].place = {*line, *line};
  }
  const auto table = linetable::Encode(python, code.first_line, runs);
  return {table.begin(), table.end()};
}

class Writer {
 public:
  explicit Writer(const Process& process)
      : process_(process), build_(process.build) {}

  Heap Write() && {
    for (const Code& code : process_.codes) {
      codes_.push_back(WriteCode(code, Damage::kNone));
    }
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

  void PutBytes(uint64_t object, int offset, std::string_view bytes) {
    const int end = offset + static_cast<int>(bytes.size());
    std::copy(bytes.begin(), bytes.end(), heap_.Reserve(object, end) + offset);
  }

  uint64_t NewObject() { return last_object_ += 0x1000; }

  uint64_t NewInThread(int size) {
    last_in_thread_ += 0x100;
    heap_.Reserve(last_in_thread_, size);
    return last_in_thread_;
  }

  uint64_t NextPointer(Next next, uint64_t first, uint64_t sound) {
    if (next == Next::kUnmapped) return Heap::kUnmapped;
    if (next == Next::kStranger) return NewInThread(0x100);
    return next == Next::kLoops ? first : sound;
  }

  void WriteThread(size_t interpreter, size_t index) {
    const auto& threads = process_.interpreters[interpreter].threads;
    const uint64_t address = ThreadAddress(interpreter, index);
    last_in_thread_ = address + 0x1000;
    Put(address, kThreadInterpreter, InterpreterAddress(interpreter));
    Put(address, kThreadId, ThreadId(interpreter, index));
    Put(address, kThreadNativeId, index + 1);
    WriteCalls(address, threads[index]);
    Put(address, kThreadNext,
        NextPointer(threads[index].next, ThreadAddress(interpreter, 0),
                    index + 1 < threads.size()
                        ? ThreadAddress(interpreter, index + 1)
                        : 0));
  }

  // Oldest first, as the interpreter pushes them.
  void WriteCalls(uint64_t thread, const Thread& model) {
    const std::vector<Call>& calls = model.calls;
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
        cframe = NewInThread(24);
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
    // One field still has its old value: the new cframe's leaf, or the new
    // frame's link, which skips its caller.
    if (IsHalfLinked(process_, model) && calls.size() > 1) {
      if (calls[0].from_c) {
        Put(cframe, kCframeFrame, 0);
      } else if (!calls[1].from_c) {
        Put(addresses[0], kFramePrevious, addresses[2]);
      }
    }
    Put(thread, kThreadCframe, cframe);
    Put(thread, kThreadFrame, top);
  }

  uint64_t WriteMarker(const Row& owner, uint64_t previous) {
    const uint64_t frame = NewInThread(kFrameSize[build_]);
    Put(frame, kFramePrevious, previous);
    Put(frame, kFrameOwner, Unsigned(owner[build_]), 1);
    Put(frame, kFrameCode, kGarbage);
    return frame;
  }

  uint64_t WriteFrame(const Call& call, uint64_t previous) {
    const Damage damage = call.damage;
    if (damage == Damage::kFrameUnmapped) return Heap::kUnmapped;
    const Code& model = process_.codes[call.code];
    const uint64_t code =
        damage == Damage::kNone ? codes_[call.code] : WriteCode(model, damage);
    int unit = call.unit;
    if (damage == Damage::kInstructionAfterEnd) unit = model.units;
    if (damage == Damage::kInstructionBeforeStart) {
      unit = process_.python() <= 312 ? -2 : -1;
    }
    int copy = call.bytecode_copy;
    if (damage == Damage::kCopyIndexTooLarge) copy = kCopies;
    if (damage == Damage::kCopiesUnmapped) copy = 1;

    const uint64_t frame = NewInThread(kFrameSize[build_]);
    const bool overwritten = damage == Damage::kFrameOverwritten;
    Put(frame, kFramePrevious,
        damage == Damage::kGeneratorYielded ? 0 : previous);
    Put(frame, kFrameCode, code + call.tagged);
    if (process_.python() == 310) {
      Put(frame, kObjectType, overwritten ? kGarbage : frame_type_);
      Put(frame, kFrameInstructionIndex, Unsigned(unit), 4);
      Put(frame, kFrameGenerator, call.generator ? kGarbage : 0);
      return frame;
    }
    Put(frame, kFrameInstruction,
        Bytecode(code, copy) +
            Unsigned(2 * unit + (damage == Damage::kInstructionOdd)));
    Put(frame, kFrameBytecodeCopy, Unsigned(copy), 4);
    Put(frame, kFrameIsEntry, call.from_c, 1);
    const Row& owner = call.generator ? kOwnerGenerator : kOwnerThread;
    Put(frame, kFrameOwner,
        overwritten ? kOwnedByFrameObject : Unsigned(owner[build_]), 1);
    return frame;
  }

  uint64_t WriteType(std::string_view name, uint64_t base, bool on_heap) {
    const uint64_t text = NewObject();
    heap_.Reserve(text, 16);
    PutBytes(text, 0, name);
    const uint64_t type = NewObject();
    Put(type, kTypeBase, base);
    Put(type, kTypeName, text);
    Put(type, kTypeFlags, on_heap ? Unsigned(kTypeHeapFlag[build_]) : 0);
    return type;
  }

  uint64_t WriteStr(const Text& text, Damage damage = Damage::kNone) {
    std::u32string characters = text.characters;
    if (damage == Damage::kNameNotAscii) characters = U"\xe9";
    if (damage == Damage::kNameBeyondUnicode) characters = {char32_t{0x110000}};
    char32_t widest = 0;
    for (const char32_t c : characters) widest = std::max(widest, c);
    const bool ascii = widest < 0x80 || damage == Damage::kNameNotAscii;
    const int width = widest < 0x100 ? 1 : widest < 0x10000 ? 2 : 4;
    const bool compact = !text.subclass && damage != Damage::kFileDataUnmapped;
    const int kind = damage == Damage::kNameWidthImpossible ? 3 : width;

    const uint64_t str = NewObject();
    // Large enough to be taken for any other object.
    heap_.Reserve(str, 256);
    // A static subclass, as NumPy has, whose name starts as its base's does.
    Put(str, kObjectType,
        text.subclass ? WriteType("str_", str_type_, false) : str_type_);
    Put(str, kStrLength,
        damage == Damage::kNameHuge ? kHugeLength : characters.size());
    Put(str, kStrState,
        Unsigned(kind << kStrKindShift[build_] |
                 (ascii ? kStrAsciiFlag[build_] : 0) |
                 (compact ? kStrCompactFlag[build_] : 0)),
        4);
    uint64_t data = str;
    int offset = (ascii ? kStrAsciiData : kStrCompactData)[build_];
    if (!compact) {
      data = NewObject();
      offset = 0;
      Put(str, kStrDataPointer, data);
    }
    if (damage == Damage::kFileDataUnmapped) {
      Put(str, kStrLength, 1);
      return str;
    }
    for (const char32_t c : characters) {
      heap_.Put(data, offset, c, width);
      offset += width;
    }
    return str;
  }

  uint64_t WriteName(const Text& text, Damage damage) {
    if (damage == Damage::kNameUnmapped) return Heap::kUnmapped;
    if (damage == Damage::kNameIsBytes) return WriteBytes(std::string(64, 'x'));
    const uint64_t name = WriteStr(text, damage);
    if (damage == Damage::kNameTypeIsImpostor) {
      Put(name, kObjectType, WriteType("str", 0, true));
    } else if (damage == Damage::kNameTypeLoops) {
      const uint64_t type = WriteType("loop", 0, true);
      Put(type, kTypeBase, type);
      Put(name, kObjectType, type);
    }
    return name;
  }

  uint64_t WriteBytes(const std::string& bytes, bool subclass = false) {
    const uint64_t object = NewObject();
    heap_.Reserve(object, kBytesData[build_]);
    Put(object, kObjectType,
        subclass ? WriteType("Table", bytes_type_, true) : bytes_type_);
    Put(object, kObjectLength, bytes.size());
    PutBytes(object, kBytesData[build_], bytes);
    return object;
  }

  uint64_t WriteTable(const Code& code, Damage damage) {
    if (damage == Damage::kTableIsStr) return WriteStr({U"x"});
    if (damage == Damage::kTableMalformed) return WriteBytes("\xe7");
    const uint64_t table = WriteBytes(EncodeLines(code, process_.python()),
                                      code.table_is_subclass);
    if (damage == Damage::kTableHuge) Put(table, kObjectLength, kHugeLength);
    return table;
  }

  // Where that thread-local copy of a code object's bytecode starts.
  [[nodiscard]] uint64_t Bytecode(uint64_t code, int copy) const {
    return code + Unsigned(copy == 0 ? kCodeSize[build_] : 0x400 * copy);
  }

  // A new code object with its names and table, or a damaged one.
  uint64_t WriteCode(const Code& code, Damage damage) {
    if (damage == Damage::kCodeUnmapped) return Heap::kUnmapped;
    if (damage == Damage::kCodeIsStr) return WriteStr({U"x"});
    const bool in_file = damage == Damage::kFileDataUnmapped;
    const uint64_t object = NewObject();
    heap_.Reserve(object, kCodeSize[build_]);
    Put(object, kObjectType, code_type_);
    Put(object, kCodeName,
        WriteName(code.name, in_file ? Damage::kNone : damage));
    Put(object, kCodeFile,
        WriteStr(code.file, in_file ? damage : Damage::kNone));
    Put(object, kCodeLineTable, WriteTable(code, damage));
    Put(object, kCodeFirstLine, Unsigned(code.first_line), 4);
    Put(object, kCodeFirstTraceable, Unsigned(code.first_traceable), 4);
    if (process_.python() == 310) {
      Put(object, kCodeBytecodeObject,
          WriteBytes(std::string(2 * Unsigned(code.units), '\t')));
    } else {
      Put(object, kObjectLength, Unsigned(code.units));
    }
    if (kCodeCopies[build_] >= 0 && damage != Damage::kCopiesUnmapped) {
      const uint64_t copies = NewObject();
      Put(object, kCodeCopies, copies);
      Put(copies, kCopiesCount, kCopies);
      for (int i = 0; i < kCopies; ++i) {
        heap_.Put(copies, kCopiesEntries[build_] + 8 * i, Bytecode(object, i));
      }
    }
    return object;
  }

  const Process& process_;
  size_t build_;
  Heap heap_;
  std::vector<uint64_t> codes_;
  uint64_t last_in_thread_ = 0;
  uint64_t last_object_ = 0x10000000;
  const uint64_t frame_type_ = WriteType("frame", 0, false);
  const uint64_t code_type_ = WriteType("code", 0, false);
  const uint64_t str_type_ = WriteType("str", 0, false);
  const uint64_t bytes_type_ = WriteType("bytes", 0, false);
};

}  // namespace

Heap LayOut(const Process& process) { return Writer(process).Write(); }

}  // namespace plumbline::oracle::frames
