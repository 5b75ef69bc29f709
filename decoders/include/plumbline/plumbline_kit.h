/* Define one subject's function, and link it with that subject's kit. It then
 * becomes a fuzzer, or an adapter for `plumbline conform`. What a function is
 * given lasts until it returns, and what it hands over is copied at once. */
#ifndef PLUMBLINE_PLUMBLINE_KIT_H_
#define PLUMBLINE_PLUMBLINE_KIT_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  PLUMBLINE_DONE = 0,
  PLUMBLINE_REFUSED,    /* The protocol's `error`. */
  PLUMBLINE_NOT_HANDLED /* Its `unsupported`. */
} plumbline_outcome;

/* No NUL follows them. */
typedef struct {
  const uint8_t* data;
  size_t size;
} plumbline_bytes;

typedef struct plumbline_reply plumbline_reply;

/* Optional: options of `plumbline conform`, such as "--paused". */
const char* plumbline_subject_conventions(void);

/* pclntab: hand over each frame at the address, leaf first. */
plumbline_outcome plumbline_subject_symbolize(plumbline_bytes elf_file,
                                              uint64_t address,
                                              plumbline_reply* reply);

/* For a Python frame that has no line. */
#define PLUMBLINE_LINE_NONE INT64_MIN
void plumbline_reply_frame(plumbline_reply* reply, plumbline_bytes function,
                           plumbline_bytes file, int64_t line);

/* inlining: hand over a profile of the stacks. */
typedef struct {
  uint64_t pc;
  const char* function;
  const char* file;
  int64_t line;
  int64_t start_line;
  uint64_t parent; /* The PC of the call, if this was inlined; or 0. */
  int wrapper;     /* As a parent, it is left out. */
  int exit;        /* It is left out of every stack. */
} plumbline_symbol;

typedef struct {
  const uint64_t* pcs; /* Leaf first. */
  size_t depth;
  uint64_t count;
} plumbline_stack;

/* The symbols are sorted by PC. */
plumbline_outcome plumbline_subject_compress(const plumbline_symbol* symbols,
                                             size_t symbol_count,
                                             const plumbline_stack* stacks,
                                             size_t stack_count,
                                             plumbline_reply* reply);

/* pprof: hand over the sum of the files. */
plumbline_outcome plumbline_subject_merge(const plumbline_bytes* files,
                                          size_t count, plumbline_reply* reply);

/* In profile.proto, gzipped or not. */
void plumbline_reply_profile(plumbline_reply* reply, plumbline_bytes profile);

/* frames: for each thread, hand over its id and then its frames, leaf first. */
/* NOLINTNEXTLINE(readability-identifier-naming): a C name. */
typedef struct plumbline_process {
  int python; /* 312 is 3.12. */
  int free_threaded;
  uint64_t runtime; /* The address of _PyRuntime. */
  int sample;       /* From 0. At 0 it is another process: forget the last. */
  /* Fills all of `out` and returns 1, or returns 0. */
  int (*read)(const struct plumbline_process* process, uint64_t address,
              void* out, size_t size);
  void* memory; /* Only `read` uses it. */
} plumbline_process;

plumbline_outcome plumbline_subject_walk(const plumbline_process* process,
                                         plumbline_reply* reply);

void plumbline_reply_thread(plumbline_reply* reply, uint64_t id);
/* The last thread's frames stop early, or cannot be trusted. */
void plumbline_reply_cut(plumbline_reply* reply);
/* Threads may be missing. */
void plumbline_reply_more(plumbline_reply* reply);

/* Optional: hand over that thread's stack, leaf first, with its Python frames
 * in place of the evaluation frames among `native`, which are functions' names.
 * Refuse if the two stacks do not match. */
plumbline_outcome plumbline_subject_interleave(const plumbline_process* process,
                                               uint64_t thread,
                                               const char* const* native,
                                               size_t count,
                                               plumbline_reply* reply);

void plumbline_reply_native(plumbline_reply* reply, size_t index);

#ifdef __cplusplus
}
#endif

#endif /* PLUMBLINE_PLUMBLINE_KIT_H_ */
