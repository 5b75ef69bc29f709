#include "oracles/frames/stacks.h"

#include "oracles/frames/process.h"

namespace plumbline::oracle::frames {

std::string Utf8(const Text& text) {
  std::string bytes;
  const auto put = [&](char32_t byte) { bytes += static_cast<char>(byte); };
  for (const char32_t c : text.characters) {
    if (c >= 0x10000) {
      put(0xf0 + c / 0x40000);
      put(0x80 + c / 0x1000 % 0x40);
    } else if (c >= 0x800) {
      put(0xe0 + c / 0x1000);
    }
    if (c >= 0x80) put(c >= 0x800 ? 0x80 + c / 0x40 % 0x40 : 0xc0 + c / 0x40);
    put(c >= 0x80 ? 0x80 + c % 0x40 : c);
  }
  return bytes;
}

namespace {

const char* FaultOf(Damage damage, int python) {
  switch (damage) {
    case Damage::kNone:
      return "";
    case Damage::kFrameOverwritten:
      return python == 310 ? "wrong_type" : "bad_owner";
    case Damage::kFrameLoops:
      return "cycle";
    case Damage::kGeneratorYielded:
      return "cut_short";
    case Damage::kFrameUnmapped:
    case Damage::kCodeUnmapped:
    case Damage::kCopiesUnmapped:
    case Damage::kNameUnmapped:
    case Damage::kFileDataUnmapped:
      return "unreadable";
    case Damage::kCodeIsStr:
    case Damage::kNameIsBytes:
    case Damage::kNameTypeIsImpostor:
    case Damage::kNameTypeLoops:
    case Damage::kTableIsStr:
      return "wrong_type";
    case Damage::kInstructionAfterEnd:
    case Damage::kInstructionBeforeStart:
    case Damage::kInstructionOdd:
    case Damage::kCopyIndexTooLarge:
      return "bad_offset";
    case Damage::kNameWidthImpossible:
    case Damage::kNameNotAscii:
    case Damage::kNameBeyondUnicode:
      return "bad_string";
    case Damage::kNameHuge:
    case Damage::kTableHuge:
      return "over_limit";
    case Damage::kTableMalformed:
      return "bad_line_table";
  }
  return "";
}

const char* FaultOf(Next next) {
  constexpr std::array kFaults = {"", "unreadable", "cycle", "wrong_type"};
  return kFaults[static_cast<size_t>(next)];
}

Place PlaceOf(const Code& code, int unit) {
  Place place = {Utf8(code.name), Utf8(code.file), std::nullopt};
  if (unit < 0) {
    place.line = code.first_line;
  } else if (static_cast<size_t>(unit) < code.lines.size()) {
    place.line = code.lines[static_cast<size_t>(unit)];
  }
  return place;
}

Stack StackOf(const Process& process, const Thread& thread) {
  Stack stack;
  stack.frames.reserve(thread.calls.size());
  std::vector<size_t> evaluations;
  evaluations.reserve(thread.calls.size());
  size_t run = 0;
  for (const Call& call : thread.calls) {
    const Code& code = process.codes[call.code];
    const bool sound = call.damage == Damage::kNone ||
                       call.damage == Damage::kFrameLoops ||
                       call.damage == Damage::kGeneratorYielded;
    if (sound && (process.python() == 310 || call.generator ||
                  call.unit >= code.first_traceable)) {
      stack.frames.push_back(PlaceOf(code, call.unit));
      ++run;
    }
    stack.fault = FaultOf(call.damage, process.python());
    if (!stack.fault.empty()) return stack;
    if (call.from_c) {
      evaluations.push_back(run);
      run = 0;
    }
  }
  stack.evaluations = std::move(evaluations);
  return stack;
}

}  // namespace

Stacks StacksOf(const Process& process) {
  Stacks stacks;
  for (size_t i = 0; i < process.interpreters.size(); ++i) {
    const Interpreter& interpreter = process.interpreters[i];
    for (size_t t = 0; t < interpreter.threads.size(); ++t) {
      stacks.threads.push_back(StackOf(process, interpreter.threads[t]));
      Stack& stack = stacks.threads.back();
      stack.thread_id = ThreadId(i, t);
      if (IsHalfLinked(process, interpreter.threads[t])) {
        stack.fault = kHalfLinked;
        stack.evaluations.reset();
      }
      stacks.fault = FaultOf(interpreter.threads[t].next);
      if (!stacks.fault.empty()) return stacks;
    }
    stacks.fault = FaultOf(interpreter.next);
    if (!stacks.fault.empty()) return stacks;
  }
  return stacks;
}

}  // namespace plumbline::oracle::frames
