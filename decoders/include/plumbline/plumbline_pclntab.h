/* The C API of Plumbline's decoder for Go's runtime symbol table. pclntab.h
 * says more of each part. */
#ifndef PLUMBLINE_PLUMBLINE_PCLNTAB_H_
#define PLUMBLINE_PLUMBLINE_PCLNTAB_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plumbline_pclntab plumbline_pclntab;

/* The strings are static. Every `error` below may be NULL. */
typedef struct {
  const char* kind; /* Such as "no_table", "unsupported" or "out_of_bounds". */
  const char* message;
  size_t byte;
} plumbline_pclntab_error;

/* The strings live as long as the file's bytes. */
typedef struct {
  const char* function;
  const char* file;
  uint64_t address; /* In a parent, its inline mark. */
  int32_t line;
  int32_t start_line;
  uint8_t wrapper;
} plumbline_pclntab_frame;

/* Finds the table in a whole ELF file, which must outlive it. Returns NULL, and
 * fills `error`, if it cannot. */
plumbline_pclntab* plumbline_pclntab_open(const uint8_t* file, size_t size,
                                          plumbline_pclntab_error* error);

/* Makes later lookups faster. No other thread may use the table meanwhile. */
void plumbline_pclntab_build_index(plumbline_pclntab* table);

/* Writes up to `capacity` frames at an instruction's address, as linked,
 * innermost first. Returns how many there are: 0 outside Go's code, or -1 after
 * filling `error`. It allocates nothing, and is safe in a signal handler. */
int plumbline_pclntab_lookup(const plumbline_pclntab* table, uint64_t address,
                             plumbline_pclntab_frame* frames, size_t capacity,
                             plumbline_pclntab_error* error);

/* `table` may be NULL. */
void plumbline_pclntab_close(plumbline_pclntab* table);

#ifdef __cplusplus
}
#endif

#endif /* PLUMBLINE_PLUMBLINE_PCLNTAB_H_ */
