// Ends our children when we are killed and no destructor can. The janitor is a
// small process that learns of our death when its socket closes.
#ifndef HARNESS_PROCESS_JANITOR_H_
#define HARNESS_PROCESS_JANITOR_H_

#include <sys/types.h>

namespace plumbline::harness {

void EndGroupIfWeDie(pid_t group);
void ForgetGroup(pid_t group);

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_JANITOR_H_
