// Each function of the kit, written with our libraries as a user would. With
// $KIT_BUG set, each loses something.
#include <plumbline/frames.h>
#include <plumbline/plumbline_kit.h>
#include <plumbline/plumbline_pclntab.h>
#include <plumbline/pprof_builder.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace {

namespace frames = plumbline::frames;
namespace inlining = plumbline::inlining;
namespace pprof = plumbline::pprof;

const bool kBuggy = std::getenv("KIT_BUG") != nullptr;

plumbline_bytes BytesOf(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

plumbline_outcome Reply(pprof::Profile profile, plumbline_reply* reply) {
  if (kBuggy && profile.samples.size() > 1) profile.samples.pop_back();
  std::string file;
  if (Write(profile, file)) return PLUMBLINE_REFUSED;
  plumbline_reply_profile(reply, BytesOf(file));
  return PLUMBLINE_DONE;
}

struct Symbols : inlining::Symbolizer {
  std::optional<inlining::Symbol> Symbolize(inlining::Site site) override {
    for (const plumbline_symbol& each : all) {
      if (each.pc != site.pc) continue;
      return inlining::Symbol{each.function,
                              each.file,
                              each.line,
                              each.start_line,
                              each.parent != 0
                                  ? std::optional(inlining::Site{each.parent})
                                  : std::nullopt,
                              each.wrapper != 0,
                              each.exit != 0};
    }
    return std::nullopt;
  }

  std::span<const plumbline_symbol> all;
};

struct Process : frames::Memory {
  explicit Process(const plumbline_process* given)
      : process(given),
        walker(*frames::FindLayout(given->python, given->free_threaded != 0),
               given->runtime) {}

  bool Read(uint64_t address, std::span<uint8_t> out) override {
    return process->read(process, address, out.data(), out.size()) != 0;
  }

  const plumbline_process* process;
  frames::Walker walker;
};

void ReplyFrame(const frames::Frame& frame, plumbline_reply* reply) {
  plumbline_reply_frame(reply, BytesOf(frame.function), BytesOf(frame.file),
                        frame.line ? *frame.line
                        : kBuggy   ? 0
                                   : PLUMBLINE_LINE_NONE);
}

}  // namespace

plumbline_outcome plumbline_subject_symbolize(plumbline_bytes elf_file,
                                              uint64_t address,
                                              plumbline_reply* reply) {
  plumbline_pclntab* table =
      plumbline_pclntab_open(elf_file.data, elf_file.size, nullptr);
  if (table == nullptr) return PLUMBLINE_REFUSED;
  std::array<plumbline_pclntab_frame, 64> chain;
  const int depth = plumbline_pclntab_lookup(table, address, chain.data(),
                                             chain.size(), nullptr);
  for (int i = 0; i < std::min(depth, kBuggy ? 2 : 64); ++i) {
    plumbline_reply_frame(reply, BytesOf(chain[i].function),
                          BytesOf(chain[i].file), chain[i].line);
  }
  plumbline_pclntab_close(table);
  return depth < 0 ? PLUMBLINE_REFUSED : PLUMBLINE_DONE;
}

plumbline_outcome plumbline_subject_compress(const plumbline_symbol* symbols,
                                             size_t symbol_count,
                                             const plumbline_stack* stacks,
                                             size_t stack_count,
                                             plumbline_reply* reply) {
  Symbols symbolizer;
  symbolizer.all = {symbols, symbol_count};
  pprof::Builder builder(symbolizer, {});
  for (const plumbline_stack& stack : std::span(stacks, stack_count)) {
    const std::array values = {static_cast<int64_t>(stack.count)};
    if (builder.Add({stack.pcs, stack.depth}, values)) return PLUMBLINE_REFUSED;
  }
  return Reply(builder.Build(), reply);
}

plumbline_outcome plumbline_subject_merge(const plumbline_bytes* files,
                                          size_t count,
                                          plumbline_reply* reply) {
  pprof::Merger merger(pprof::Rules::kLenient);
  pprof::Profile profile;
  for (const plumbline_bytes& file : std::span(files, count)) {
    if (Read({reinterpret_cast<const char*>(file.data), file.size}, profile,
             {.rules = pprof::Rules::kLenient}) ||
        merger.Add(profile))
      return PLUMBLINE_REFUSED;
  }
  return merger.Build(profile) ? PLUMBLINE_REFUSED : Reply(profile, reply);
}

plumbline_outcome plumbline_subject_walk(const plumbline_process* process,
                                         plumbline_reply* reply) {
  Process memory(process);
  const frames::Sample& sample = memory.walker.Walk(memory);
  for (const frames::Thread& thread : sample.threads) {
    plumbline_reply_thread(reply, thread.thread_id);
    for (const frames::Frame& frame : thread.frames) ReplyFrame(frame, reply);
    if (thread.fault) plumbline_reply_cut(reply);
  }
  if (sample.fault) plumbline_reply_more(reply);
  return PLUMBLINE_DONE;
}

plumbline_outcome plumbline_subject_interleave(const plumbline_process* process,
                                               uint64_t thread,
                                               const char* const* native,
                                               size_t count,
                                               plumbline_reply* reply) {
  Process memory(process);
  for (const frames::Thread& each : memory.walker.Walk(memory).threads) {
    if (each.thread_id != thread) continue;
    const auto merged = frames::Merge(
        std::vector<std::string_view>(native, native + count), each);
    if (!merged) break;
    for (const auto& [python, index] : *merged)
      python ? ReplyFrame(each.frames[index], reply)
             : plumbline_reply_native(reply, index);
    return PLUMBLINE_DONE;
  }
  return PLUMBLINE_REFUSED;
}
