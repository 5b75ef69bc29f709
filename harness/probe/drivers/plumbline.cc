#include "harness/probe/driver.h"

namespace plumbline::harness {
namespace {

const Registered<Driver> kPlumblineDriver(
    {.name = "plumbline",
     .command = {"{profiler}", "stacks", "--json", "--pid", "{pid}"},
     .parse = ParseJsonOrCollapsed,
     .refusals = {"is not supported"}});

}  // namespace
}  // namespace plumbline::harness
