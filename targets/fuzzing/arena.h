// A quick allocator for a fuzzer under ASan, whose own takes over half the time
// of a check. ASan still sees a read past a block, a use after free and a
// double free, but cannot say which block it was. So replays do not use this.
#ifndef TARGETS_FUZZING_ARENA_H_
#define TARGETS_FUZZING_ARENA_H_

#include <functional>

namespace plumbline::targets {

/// Runs `work` with this thread's `new` taken from the arena. Returns whether
/// it freed all that it took: LeakSanitizer does not see what is left there,
/// which stays valid. Null in a program that was built without the arena.
[[gnu::weak]] bool RunInArena(const std::function<void()>& work);

}  // namespace plumbline::targets

#endif  // TARGETS_FUZZING_ARENA_H_
