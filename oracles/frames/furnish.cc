#include "oracles/frames/furnish.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace plumbline::oracle::frames {
namespace {

// Words of _Py_DebugOffsets, from 3.14.
constexpr size_t kPublishedMainThread = 10;
constexpr size_t kPublishedCodeGeneration = 20;

struct Furnisher {
  void Run(uint64_t runtime) {
    const bool publishes = *heap.Reserve(runtime, 1) != 0;
    for (int i = 0; !publishes && i < std::ssize(kDebugOffsets[build]); ++i)
      heap.Put(runtime, 8 * i, std::data(kDebugOffsets[build])[i]);
    std::vector<uint64_t> codes;
    for (const auto& [address, object] : heap.objects) {
      if (std::ssize(object) == kCodeSize[build] &&
          Word(address, kObjectType) == code_type)
        codes.push_back(address);
    }
    std::vector<uint64_t> all;
    uint64_t next = Word(runtime, kRuntimeInterpreters);
    for (; Read(next, kInterpreterThreads[build]) && seen.insert(next).second;
         next = Word(next, kInterpreterNext))
      all.push_back(next);
    survey.subinterpreters |= all.size() > 1;
    // The newest comes first, so the main one is last.
    if (next == 0 && !all.empty() && Word(all[0], kInterpreterId) == 0) {
      for (const uint64_t each : all)
        Set(each, kInterpreterNext[build], std::exchange(next, each));
      Set(runtime, kRuntimeInterpreters[build], next);
    }
    for (const uint64_t each : all) Interpreter(each, runtime);
    for (const uint64_t code : codes) Code(code);
    ++survey.heaps;
  }

  // A recording may have a field as an object of its own.
  [[nodiscard]] std::optional<uint64_t> Read(uint64_t object, int offset,
                                             size_t size = 8) const {
    uint64_t value = 0;
    if (offset < 0) return std::nullopt;
    if (heap.Read(object + offset, {reinterpret_cast<uint8_t*>(&value), size}))
      return value;
    const auto whole = heap.objects.find(object);
    if (whole == heap.objects.end() || offset + size > whole->second.size())
      return std::nullopt;
    std::memcpy(&value, &whole->second[offset], size);
    return value;
  }
  [[nodiscard]] uint64_t Word(uint64_t object, const Row& field,
                              size_t size = 8) const {
    return Read(object, field[build], size).value_or(0);
  }
  void Set(uint64_t object, int offset, uint64_t value, int size = 8) {
    const bool apart = offset >= 0 && heap.objects.contains(object + offset);
    heap.Put(apart ? object + offset : object, apart ? 0 : offset, value, size);
  }

  [[nodiscard]] uint64_t Type(std::string_view name) const {
    for (const auto& [address, object] : heap.objects) {
      if (std::ssize(object) != kTypeBase[build] + 8) continue;
      uint64_t wanted = 0;
      std::memcpy(&wanted, name.data(), name.size());
      if (Read(Word(address, kTypeName), 0, name.size() + 1) == wanted)
        return address;
    }
    return 0;
  }

  uint64_t New(uint64_t type, std::string_view data = "", int offset = 0) {
    const uint64_t object = free_space;
    const int size = std::max(offset + static_cast<int>(data.size()) + 8, 64);
    free_space += (size | 0xfff) + 1;
    std::ranges::copy(data, heap.Reserve(object, size) + offset);
    if (type != 0) Set(object, kObjectType[build], type);
    if (type != 0) Set(object, kOtherReferences[build], 1, 4);
    return object;
  }

  // Of a type that no walk meets.
  uint64_t Empty(const char* type_name) {
    uint64_t& object = empties[type_name];
    if (object != 0) return object;
    const uint64_t type = New(0, "", kTypeBase[build]);
    Set(type, kTypeName[build], New(0, type_name));
    return object = New(type);
  }

  [[nodiscard]] int Width(uint64_t state) const {
    return static_cast<int>(state >> kStrKindShift[build] & 7);
  }
  [[nodiscard]] bool IsCompact(uint64_t state) const {
    return (state & kStrCompactFlag[build]) != 0;
  }
  [[nodiscard]] std::pair<uint64_t, int> Characters(uint64_t str) const {
    const uint64_t state = Word(str, kStrState, 4);
    const bool ascii = (state & kStrAsciiFlag[build]) != 0;
    if (!IsCompact(state)) return {Word(str, kStrDataPointer), 0};
    return {str, (ascii ? kStrAsciiData : kStrCompactData)[build]};
  }

  [[nodiscard]] std::optional<Text> ReadStr(uint64_t str) const {
    const uint64_t state = Word(str, kStrState, 4);
    const int width = Width(state);
    if (width != 1 && width != 2 && width != 4) return std::nullopt;
    Text text = {U"", !IsCompact(state)};
    auto [data, offset] = Characters(str);
    for (uint64_t n = Word(str, kStrLength); n > 0; --n, offset += width) {
      const auto character = Read(data, offset, width);
      if (!character) return std::nullopt;
      text.characters += static_cast<char32_t>(*character);
    }
    return text;
  }

  // Of the same kind as `like`, or else plain ASCII.
  uint64_t NewStr(const std::u32string& characters, uint64_t like = 0) {
    const int ready = python <= 311 ? 128 : 0;
    const uint64_t state = like != 0 ? Word(like, kStrState, 4)
                                     : 1 << kStrKindShift[build] | ready |
                                           kStrAsciiFlag[build] |
                                           kStrCompactFlag[build];
    const std::string room(characters.size() * Width(state), '\0');
    const uint64_t str = New(like != 0 ? Word(like, kObjectType) : str_type,
                             room, kStrCompactData[build]);
    Set(str, kStrLength[build], characters.size());
    Set(str, kStrState[build], state, 4);
    if (!IsCompact(state)) Set(str, kStrDataPointer[build], New(0, room));
    auto [data, offset] = Characters(str);
    for (const char32_t c : characters)
      heap.Put(data, std::exchange(offset, offset + Width(state)), c, 4);
    return str;
  }

  // Its table has one entry, of no line.
  void Name(uint64_t code, const std::u32string& name,
            const std::u32string& file) {
    const uint64_t table = New(Type("bytes"), "\xfa", kBytesData[build]);
    Set(table, kObjectLength[build], 1);
    Set(code, kCodeLineTable[build], table);
    Set(code, kCodeName[build], NewStr(name));
    Set(code, kCodeFile[build], NewStr(file));
  }

  void Code(uint64_t code) {
    if (Word(code, kCodeVersion, 4) == 0)
      Set(code, kCodeVersion[build], ++version, 4);
    constexpr int kOptimizedWithNewLocals = 3;
    Set(code, kOtherFlags[build], kOptimizedWithNewLocals, 4);
    for (const Row* field : {&kOtherReferences, &kOtherStackSize})
      Set(code, (*field)[build], 1, 4);
    Set(code, kOtherFrameSize[build], kFrameSize[build] / 8 + 1, 4);
    for (const Row* field : {&kOtherConsts, &kOtherNames, &kOtherLocalNames,
                             &kOtherFreeNames, &kOtherCellNames})
      Set(code, (*field)[build], Empty("tuple"));
    for (const Row* field : {&kOtherLocalKinds, &kOtherHandlers})
      Set(code, (*field)[build], no_bytes);
    Set(code, kOtherSharedReferences[build], 4);  // One, above two flags.
    Set(code, kOtherUniqueId[build], version);
    Set(code, kOtherOwningThread[build], ThreadId(0, 0));
    if (const uint64_t table = Word(code, kCodeLineTable);
        Word(table, kObjectType) != 0) {
      Set(table, kOtherReferences[build], 1, 4);
      Set(table, kOtherOwningThread[build], ThreadId(0, 0));
      Set(table, kBytesData[build] - 8, UINT64_MAX);  // Its hash.
    }
    for (const Row* field : {&kCodeFile, &kCodeName}) {
      uint64_t str = Word(code, *field);
      if (const std::optional<Text> text = ReadStr(str)) {
        const std::string name = Utf8(*text);
        Set(str, kOtherReferences[build], 1, 4);
        Set(str, kOtherStrHash[build], UINT64_MAX);  // Not yet computed.
        if (python <= 311)                           // It is "ready".
          Set(str, kStrState[build], Word(str, kStrState, 4) | 128, 4);
        if (text->subclass) survey.subclassed.insert(name);
        // Even no characters have a terminator.
        if (text->subclass && name.empty())
          heap.Reserve(Characters(str).first, 1);
        if (field == &kCodeName && python >= 311 && Qualified(name) != name)
          str = NewStr(U"Outer." + text->characters, str);
      }
      if (field == &kCodeName) Set(code, kCodeQualifiedName[build], str);
    }
  }

  // On 3.12 all shims run one code object. Later ones have None in its place.
  void Shim(uint64_t frame) {
    if (trampoline == 0 && python == 312) {
      shim_code = New(code_type, {"\x09\0\x03\0\x97\0", 6}, kCodeSize[build]);
      trampoline = shim_code + kCodeSize[build];
      Name(shim_code, U"<interpreter trampoline>", U"<shim>");
      Set(shim_code, kObjectLength[build], 3);
      Set(shim_code, kCodeFirstLine[build], 1, 4);
      Set(shim_code, kCodeFirstTraceable[build], 2, 4);
      Code(shim_code);
    } else if (trampoline == 0) {
      shim_code = Empty("NoneType") + (python >= 314 ? 1 : 0);  // The tag.
      trampoline = New(0);
    }
    Set(frame, kFrameCode[build], shim_code);
    Set(frame, kFrameInstruction[build], trampoline);
  }

  void Frame(uint64_t frame, uint64_t code) {
    // With a GIL, only the pointer to an immortal object has a tag.
    if (kFreeThreaded[build] == 0) Set(frame, kFrameCode[build], code);
    if (python == 310) {
      Set(frame, kOtherReferences[build], 1, 4);
      Set(frame, kObjectLength[build], 1);
      if (Word(frame, kFrameGenerator) == 0)
        Set(frame, kFrameStackDepth[build], UINT32_MAX, 4);
    }
    Set(frame, kOtherFunction[build], Empty("function"));
    Set(frame, kOtherGlobals[build], Empty("dict"));
    Set(frame, kOtherBuiltins[build], Empty("dict"));
    Set(frame, kOtherValueStack[build], frame + kFrameSize[build]);
    Set(frame, kOtherStackTop[build], UINT32_MAX, 4);  // As while it runs.
  }

  [[nodiscard]] bool HasStarted(uint64_t frame, uint64_t code) const {
    const uint64_t copy = Word(frame, kFrameBytecodeCopy, 4);
    const uint64_t start =
        copy == 0 ? code + kCodeSize[build]
                  : Word(Word(code, kCodeCopies) + 8 * copy, kCopiesEntries);
    return python == 310 || Word(frame, kFrameOwner, 1) != 0 ||
           Word(frame, kFrameInstruction) >=
               start + 2 * Word(code, kCodeFirstTraceable, 4);
  }

  // The frame that a field leads to. 3.14 has a name for the owner of hidden
  // frames but never makes one, so they are taken out.
  uint64_t Follow(uint64_t object, const Row& field) {
    const uint64_t frame = Word(object, field);
    if (static_cast<int>(Word(frame, kFrameOwner, 1)) == kOwnerHidden[build])
      Set(object, field[build], Word(frame, kFramePrevious));
    return Word(object, field);
  }

  void Frames(uint64_t frame, const std::string& thread) {
    for (int shown = 0;
         Read(frame, kFrameCode[build]) && seen.insert(frame).second;
         frame = Follow(frame, kFramePrevious)) {
      const auto note = [&](const std::string& what) {
        survey.notes.push_back(thread + what + std::to_string(shown));
      };
      const uint64_t code = Word(frame, kFrameCode) & ~uint64_t{3};
      if (python >= 312 &&
          static_cast<int>(Word(frame, kFrameOwner, 1)) >= kOwnerShim[build]) {
        Shim(frame);
        if (shown > 0 && Word(frame, kFramePrevious) != 0)
          note("C called into Python before frame ");
        continue;
      }
      if (Word(code, kObjectType) == code_type) Frame(frame, code);
      if (Word(code, kObjectType) != code_type || HasStarted(frame, code)) {
        for (const Row* field : {&kCodeName, &kCodeFile}) {
          if (Word(Word(Word(code, *field), kObjectType), kTypeBase) ==
              str_type)
            note(field == &kCodeName
                     ? "a subclass of str names frame "
                     : "a subclass of str is the file of frame ");
        }
        const bool is_early =
            python == 310
                ? Word(frame, kFrameInstructionIndex, 4) == UINT32_MAX
                : Word(frame, kFrameInstruction) + 2 == code + kCodeSize[build];
        if (is_early) note("no instruction has run in frame ");
        survey.impossible |= is_early && python != 310;
        ++shown;
      } else {
        survey.leaf_not_started |= shown == 0 && python <= 312;
        // A recording lacks the names of a frame that is not shown.
        if (!heap.objects.contains(Word(code, kCodeName)))
          Name(code, U"not_started", U"not_recorded.py");
        note("a frame of '" +
             Utf8(ReadStr(Word(code, kCodeName)).value_or(Text())) +
             "' has not started, so it is left out before frame ");
      }
    }
  }

  void Thread(uint64_t state, bool generated, bool guest) {
    const uint64_t id = Word(state, kThreadId);
    if (generated) Set(state, kThreadNativeId[build], 4000 + id);
    if (python >= 311) survey.native_ids[id] = Word(state, kThreadNativeId);
    const std::string name =
        (survey.heaps == 0 ? "Thread " : "Later, thread ") +
        std::to_string(id) + ": ";
    if (guest) survey.notes.push_back(name + "it runs in a subinterpreter");
    // A recording stops short of the base frame.
    if (const uint64_t base = Word(state, kThreadBaseFrame))
      Set(base, kFrameOwner[build], kOwnerShim[build], 1);
    Frames(Follow(state, kThreadFrame), name);
    Frames(Word(state, kThreadBaseFrame), name);
    for (uint64_t cframe = Word(state, kThreadCframe);
         cframe != 0 && seen.insert(cframe).second;
         cframe = Word(cframe, kCframePrevious))
      Frames(Word(cframe, kCframeFrame), name);
  }

  void Interpreter(uint64_t address, uint64_t runtime) {
    const bool guest = Word(address, kInterpreterId) != 0;
    heap.Reserve(address, 1);
    // `main` follows `head`, and a thread's `prev` comes before its `next`.
    if (!guest) Set(runtime, kRuntimeInterpreters[build] + 8, address);
    uint64_t last = 0;
    for (uint64_t state = Word(address, kInterpreterThreads);
         Word(state, kThreadInterpreter) == address &&
         seen.insert(state).second;
         state = Word(state, kThreadNext)) {
      Set(state, kThreadNext[build] - 8, std::exchange(last, state));
      Thread(state, runtime == Heap::kRuntime, guest);
    }
    if (python < 314) return;
    const uint64_t* published = std::data(kDebugOffsets[build]);
    Set(address, static_cast<int>(published[kPublishedMainThread]), last);
    Set(address, static_cast<int>(published[kPublishedCodeGeneration]),
        version);
  }

  Heap& heap;
  size_t build;
  Survey& survey;
  int python = kPython[build];
  uint64_t code_type = Type("code");
  uint64_t str_type = Type("str");
  uint64_t version = 1000 + (uint64_t{1} << 20) * survey.heaps;
  uint64_t free_space = uint64_t{1} << 32;
  std::map<std::string, uint64_t> empties;
  uint64_t no_bytes = New(Type("bytes"));
  uint64_t shim_code = 0;
  uint64_t trampoline = 0;
  std::set<uint64_t> seen;  // Damaged lists may loop.
};

}  // namespace

void Furnish(Heap& heap, size_t build, uint64_t runtime, Survey& survey) {
  Furnisher{heap, build, survey}.Run(runtime);
}

}  // namespace plumbline::oracle::frames
