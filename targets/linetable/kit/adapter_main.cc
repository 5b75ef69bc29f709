// Makes a user's plumbline_subject_lookup_line a `conform` adapter.
#include <cstdio>

#include "support/error.h"
#include "targets/linetable/kit/user_decoder.h"

int main() {
  namespace subject = plumbline::targets::linetable;
  try {
    return plumbline::targets::ServeAdapter(
        {subject::TableServer(subject::AskUserDecoder)});
  } catch (const plumbline::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
