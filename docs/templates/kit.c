/* Keep your subject's function, and call your code in it. plumbline_kit.h says
 * what each is given. */
#include <plumbline/plumbline_kit.h>

plumbline_outcome plumbline_subject_symbolize(plumbline_bytes elf_file,
                                              uint64_t address,
                                              plumbline_reply* reply) {
  /* For each frame: plumbline_reply_frame(reply, function, file, line); */
  (void)elf_file, (void)address, (void)reply;
  return PLUMBLINE_NOT_HANDLED;
}

plumbline_outcome plumbline_subject_compress(const plumbline_symbol* symbols,
                                             size_t symbol_count,
                                             const plumbline_stack* stacks,
                                             size_t stack_count,
                                             plumbline_reply* reply) {
  /* plumbline_reply_profile(reply, profile); */
  (void)symbols, (void)symbol_count, (void)stacks, (void)stack_count,
      (void)reply;
  return PLUMBLINE_NOT_HANDLED;
}

plumbline_outcome plumbline_subject_merge(const plumbline_bytes* files,
                                          size_t count,
                                          plumbline_reply* reply) {
  /* plumbline_reply_profile(reply, sum); */
  (void)files, (void)count, (void)reply;
  return PLUMBLINE_NOT_HANDLED;
}

plumbline_outcome plumbline_subject_walk(const plumbline_process* process,
                                         plumbline_reply* reply) {
  /* Read with process->read(process, address, out, size). For each thread, call
   * plumbline_reply_thread, and then plumbline_reply_frame for each frame. */
  (void)process, (void)reply;
  return PLUMBLINE_NOT_HANDLED;
}

plumbline_outcome plumbline_subject_interleave(const plumbline_process* process,
                                               uint64_t thread,
                                               const char* const* native,
                                               size_t count,
                                               plumbline_reply* reply) {
  /* For each frame: plumbline_reply_frame, or plumbline_reply_native. */
  (void)process, (void)thread, (void)native, (void)count, (void)reply;
  return PLUMBLINE_NOT_HANDLED;
}
