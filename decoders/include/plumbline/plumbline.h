/* The C API of Plumbline's line-table decoder. */
#ifndef PLUMBLINE_PLUMBLINE_H_
#define PLUMBLINE_PLUMBLINE_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every function here allocates nothing, takes no lock, reads only
 * table[0..size), and is safe in a signal handler.
 *
 * `python` is 100 * major + minor: 207, 312. `offset` counts bytes from the
 * start of the bytecode; a negative one gives `first_line`. `table` may be NULL
 * when `size` is 0. Output pointers may be NULL, and are written only when the
 * status says that they hold something. */

typedef enum {
  PLUMBLINE_OK = 0,
  PLUMBLINE_NO_LINE,     /* The instruction belongs to no source line. */
  PLUMBLINE_NOT_COVERED, /* The table ends before the offset. */
  PLUMBLINE_MALFORMED,
  PLUMBLINE_UNSUPPORTED /* Not a version from 2.7 to 3.15. */
} plumbline_status;

typedef enum {
  PLUMBLINE_TRUNCATED = 0,
  PLUMBLINE_BAD_HEAD,
  PLUMBLINE_BAD_PAYLOAD,
  PLUMBLINE_VARINT_TOO_LONG,
  PLUMBLINE_OVERFLOW,
  PLUMBLINE_ODD_LENGTH
} plumbline_error_kind;

typedef struct {
  plumbline_error_kind kind;
  size_t byte;
} plumbline_error;

/* A field whose flag is 0 is missing. No value of a field is a signal. */
typedef struct {
  int32_t line, end_line, column, end_column;
  uint8_t has_end_line, has_column, has_end_column;
} plumbline_position;

/* Finds the line of the instruction at `offset`. */
plumbline_status plumbline_lookup_line(int python, const uint8_t* table,
                                       size_t size, int32_t first_line,
                                       int32_t offset, int32_t* line);

/* One frame of a stack: what to look up, and then its answer. */
typedef struct {
  const uint8_t* table;
  size_t size;
  int32_t first_line;
  int32_t offset;
  int32_t line; /* Written if the status is PLUMBLINE_OK. */
  plumbline_status status;
} plumbline_query;

/* Gives each query what plumbline_lookup_line would. It is faster, as it waits
 * for all of their tables' memory at once. */
void plumbline_lookup_lines(int python, plumbline_query* queries, size_t count);

/* Finds the full position. Fills `error` on PLUMBLINE_MALFORMED. */
plumbline_status plumbline_lookup_position(int python, const uint8_t* table,
                                           size_t size, int32_t first_line,
                                           int32_t offset,
                                           plumbline_position* position,
                                           plumbline_error* error);

/* Checks the whole table. Fills `error` on PLUMBLINE_MALFORMED. */
plumbline_status plumbline_validate(int python, const uint8_t* table,
                                    size_t size, int32_t first_line,
                                    plumbline_error* error);

/* For constant-time lookups. Returns the size of the table's index, or 0 for an
 * unsupported version, and writes it to `index` if `capacity` is enough. Call
 * it with NULL and 0 to learn the size. The index does not need the table. */
size_t plumbline_index_build(int python, const uint8_t* table, size_t size,
                             int32_t first_line, uint8_t* index,
                             size_t capacity);

/* What plumbline_lookup_line gives for the table that `index` was built from.
 */
plumbline_status plumbline_index_lookup_line(const uint8_t* index,
                                             int32_t offset, int32_t* line);

/* A static string such as "truncated". */
const char* plumbline_error_name(plumbline_error_kind kind);

/* ---- The fuzz kit's hooks. You define these; the library does not. */

/* Your decoder, with plumbline_lookup_line's contract. `table` is never NULL.
 */
plumbline_status plumbline_subject_lookup_line(int python, const uint8_t* table,
                                               size_t size, int32_t first_line,
                                               int32_t offset, int32_t* line);

/* Optional: its conventions, such as "--previous-line --versions 3.11+". */
const char* plumbline_subject_conventions(void);

#ifdef __cplusplus
}
#endif

#endif /* PLUMBLINE_PLUMBLINE_H_ */
