// How to run each profiler, and read what it prints.
#ifndef HARNESS_PROBE_DRIVER_H_
#define HARNESS_PROBE_DRIVER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracles/frames/stacks.h"

namespace plumbline::harness {

using oracle::frames::Place;

/// One thread's Python frames, leaf first.
using Frames = std::vector<Place>;

/// Throws InputError on output that it cannot read.
using OutputParser = std::vector<Frames> (*)(std::string_view output);

struct Driver {
  /// The program's name, or the start of it.
  std::string name;
  /// In these words, {profiler}, {pid} and {python} are filled in.
  std::vector<std::string> command;
  OutputParser parse = nullptr;
  /// What it says, in lower case, about a Python that it does not support.
  std::vector<std::string> refusals;
  /// Added for --native; empty if it has no such mode.
  std::string native_option;
};

/// Sorted by name.
const std::vector<Driver>& Drivers();

/// Of native frames, only those of these C functions are kept. The program that
/// `--native` adds has each call back into Python.
inline constexpr const char* kHelpers[] = {"bsearch", "lfind"};
inline constexpr const char* kNativeFile = "<native code>";
/// Adds a frame if `function` is a helper, under any alias. Says whether it is.
bool AddHelper(std::string_view function, Frames& frames);

/// `function (file:line)` or `file:function:line`.
std::optional<Place> ParsePlace(std::string_view text);

/// Each distinct stack that has a frame. Parts that are no frames, such as a
/// thread's label, are passed over. Throws InputError past a limit on frames.
std::vector<Frames> ParseFoldedStacks(std::string_view text);

/// `plumbline stacks --json`, or collapsed stacks.
std::vector<Frames> ParseJsonOrCollapsed(std::string_view output);

/// Lines of JSON such as [["function", "file", 3], ...], one for each thread.
std::vector<Frames> ParseJsonLines(std::string_view output);

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_DRIVER_H_
