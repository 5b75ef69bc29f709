/* Serves libunwind's remote interface, with its cache on, to `conform`. */
#include <elf.h>
#include <fcntl.h>
#include <libunwind.h>
#include <unistd.h>

#define UNWIND_ELSEWHERE
#include "../../docs/templates/unwind.c"  // NOLINT(bugprone-suspicious-include)

/* Exported for profilers, but in no header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t ip,
                                       unw_dyn_info_t* table,
                                       unw_proc_info_t* info, int wanted,
                                       void* sample);

enum { kMostMappings = 128 };
static struct Mapping {
  uint64_t start, end, offset, base;
  int file;
} mappings[kMostMappings];
static size_t mapping_count;

static const struct Mapping* mapping_at(uint64_t address) {
  for (size_t i = 0; i < mapping_count; ++i) {
    if (address >= mappings[i].start && address < mappings[i].end)
      return &mappings[i];
  }
  return NULL;
}

static bool read_file(uint64_t address, void* out, size_t size) {
  const struct Mapping* at = mapping_at(address);
  return at != NULL && pread(at->file, out, size,
                             (off_t)(address - at->start + at->offset)) > 0;
}

static void load_maps(const char* path) {
  FILE* maps = fopen(path, "r");
  char line[4096];
  uint64_t base = 0;
  while (mapping_count > 0) close(mappings[--mapping_count].file);
  while (mapping_count < kMostMappings && fgets(line, sizeof line, maps)) {
    struct Mapping* each = &mappings[mapping_count];
    char* next = strchr(line, '/');
    if (next == NULL) continue;
    each->file = open(strtok(next, "\n"), O_RDONLY);
    each->start = strtoull(line, &next, 16);
    each->end = strtoull(next + 1, &next, 16);
    each->offset = strtoull(next + sizeof " r-xp", NULL, 16);
    each->base = base = each->offset == 0 ? each->start : base;
    ++mapping_count;
  }
  fclose(maps);
}

static int find_table(unw_addr_space_t space, unw_word_t ip,
                      unw_proc_info_t* info, int wanted, void* sample) {
  const struct Mapping* at = mapping_at(ip);
  Elf64_Ehdr header;
  if (at == NULL || !read_file(at->base, &header, sizeof header))
    return -UNW_ENOINFO;
  for (size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr part;
    uint32_t words[3]; /* The encodings, .eh_frame's place, and a count. */
    if (!read_file(at->base + header.e_phoff + i * sizeof part, &part,
                   sizeof part) ||
        part.p_type != PT_GNU_EH_FRAME)
      continue;
    const uint64_t index =
        part.p_vaddr + (header.e_type == ET_DYN ? at->base : 0);
    if (!read_file(index, words, sizeof words)) break;
    unw_dyn_info_t table = {.start_ip = at->start,
                            .end_ip = at->end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = index,
                                      .table_len = words[2],
                                      .table_data = index + sizeof words}};
    return UNW_OBJ(dwarf_search_unwind_table)(space, ip, &table, info, wanted,
                                              sample);
  }
  return -UNW_ENOINFO;
}

static void release(unw_addr_space_t space, unw_proc_info_t* info, void* data) {
  (void)space, (void)info, (void)data;
}

static int no_jit(unw_addr_space_t space, unw_word_t* list, void* sample) {
  (void)space, (void)list, (void)sample;
  return -UNW_ENOINFO;
}

static int read_word(unw_addr_space_t space, unw_word_t address,
                     unw_word_t* word, int write, void* sample) {
  (void)space, (void)write;
  return read_stack(sample, address, word) || read_file(address, word, 8)
             ? 0
             : -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number,
                         unw_word_t* word, int write, void* sample) {
  (void)space, (void)write;
  if (number > kRip) return -UNW_EBADREG;
  *word = ((const struct Sample*)sample)->registers[number];
  return 0;
}

static bool unwind(const struct Sample* sample) {
  static unw_accessors_t accessors = {find_table, release, no_jit, read_word,
                                      read_register};
  static unw_addr_space_t space;
  static char loaded[4096];
  if (strcmp(loaded, sample->maps_path) != 0) {
    snprintf(loaded, sizeof loaded, "%s", sample->maps_path);
    load_maps(loaded);
    space = unw_create_addr_space(&accessors, 0);
    if (getenv("NO_CACHE") == NULL)
      unw_set_caching_policy(space, UNW_CACHE_GLOBAL);
  }
  unw_cursor_t cursor;
  int more = unw_init_remote(&cursor, space, (void*)sample) == 0 ? 1 : -1;
  for (int depth = 0; more > 0 && depth < kDeepest; ++depth) {
    unw_word_t address = 0;
    unw_get_reg(&cursor, UNW_REG_IP, &address);
    add_frame(address);
    more = unw_step(&cursor);
  }
  return more == 0;
}
