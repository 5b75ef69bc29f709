// Makes a user's function a `conform` adapter.
#include "support/error.h"
#include "support/format.h"
#include "targets/engine/kit.h"

int main() {
  namespace targets = plumbline::targets;
  try {
    return targets::ServeAdapter(
        {ServeCourse(targets::KitSubject().course, targets::UsersSolver())});
  } catch (const plumbline::InputError& error) {
    plumbline::PrintNote(error.what());
    return 2;
  }
}
