// Line lookup beside PyCode_Addr2Line, called in this process on the same code
// objects.
#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "decoders/linetable/index.h"
#include "harness/bench/bench.h"
#include "oracles/choices.h"
#include "plumbline/plumbline.h"
#include "support/error.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/linetable/pythons.h"

namespace plumbline::bench {
namespace {

constexpr size_t kLookupsPerBatch = 100'000;
constexpr size_t kFramesPerStack = 32;
constexpr size_t kCachedTables = 1000;
constexpr size_t kLookupsPerCachedSet = 20'000;

constexpr const char* kCompileStandardLibrary = R"(
import os, warnings
warnings.simplefilter("ignore")
rows = []
def add(code):
    table = code.co_linetable if hasattr(code, "co_linetable") else code.co_lnotab
    rows.append((code, table, code.co_firstlineno, len(code.co_code)))
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            add(constant)
for folder, children, names in os.walk(os.path.dirname(os.__file__)):
    children[:] = sorted(name for name in children if name != "site-packages")
    for name in sorted(name for name in names if name.endswith(".py")):
        with open(os.path.join(folder, name), "rb") as source:
            try:
                add(compile(source.read(), name, "exec"))
            except SyntaxError:
                pass
)";

struct Code {
  void* object;
  const uint8_t* table;
  size_t size;
  int32_t first_line;
  int32_t code_size;
  const uint8_t* index = nullptr;
};

// No side is timed finding the code object, or its index.
struct Query {
  void* object;
  const uint8_t* index;
  int32_t offset;
};

/// A libpython, loaded privately so that several can live in one process.
class Interpreter {
 public:
  explicit Interpreter(int python) : is_python_2_(python < 300) {
    const std::string name = PythonName(python);
    home_ = Runtime("python-" + name);
    library_ = dlopen(Format("{}/lib/libpython{}.so", home_, name).c_str(),
                      RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) throw InputError(dlerror());
    wide_home_.assign(home_.begin(), home_.end());
    *Find<int*>("Py_IgnoreEnvironmentFlag") = 1;
    *Find<int*>("Py_NoSiteFlag") = 1;
    Call<void, const void*>("Py_SetPythonHome",
                            is_python_2_
                                ? static_cast<const void*>(home_.c_str())
                                : wide_home_.c_str());
    Call<void>("Py_InitializeEx", 0);
    if (Call<int>("PyRun_SimpleString", kCompileStandardLibrary) != 0) {
      throw InputError("cannot compile the standard library of " + name);
    }
  }

  template <typename T>
  [[nodiscard]] T Find(const char* name) const {
    void* symbol = dlsym(library_, name);
    if (symbol == nullptr)
      throw InputError(Format("libpython has no {}", name));
    return reinterpret_cast<T>(symbol);
  }

  [[nodiscard]] std::vector<Code> Codes() const {
    void* rows =
        Call<void*>("PyObject_GetAttrString",
                    Call<void*>("PyImport_AddModule", "__main__"), "rows");
    std::vector<Code> codes;
    for (ssize_t i = 0; i < Call<ssize_t>("PyList_Size", rows); ++i) {
      const auto field = [&](ssize_t which) {
        return Call<void*>("PyTuple_GetItem",
                           Call<void*>("PyList_GetItem", rows, i), which);
      };
      codes.push_back(
          {field(0),
           Call<const uint8_t*>(
               is_python_2_ ? "PyString_AsString" : "PyBytes_AsString",
               field(1)),
           Call<size_t>("PyObject_Size", field(1)),
           static_cast<int32_t>(Call<long>("PyLong_AsLong", field(2))),
           static_cast<int32_t>(Call<long>("PyLong_AsLong", field(3)))});
    }
    return codes;
  }

 private:
  template <typename Result, typename... Arguments>
  Result Call(const char* name, Arguments... arguments) const {
    return Find<Result (*)(Arguments...)>(name)(arguments...);
  }

  bool is_python_2_;
  void* library_;
  std::string home_;
  std::wstring wide_home_;
};

constexpr size_t kBytesSize = 16;  // In a bytes object.

template <typename T>
T FieldOf(const void* object, size_t offset) {
  T value;
  std::memcpy(&value, static_cast<const uint8_t*>(object) + offset,
              sizeof value);
  return value;
}

// Where every code object holds `value_of(code)`.
template <typename ValueOf>
size_t FindField(const std::vector<Code>& codes, ValueOf value_of) {
  using T = decltype(value_of(codes[0]));
  constexpr size_t kSearched = 144;
  for (size_t at = 0; at < kSearched; at += alignof(T)) {
    const auto holds_it = [&](const Code& code) {
      return FieldOf<T>(code.object, at) == value_of(code);
    };
    if (std::ranges::all_of(codes, holds_it)) return at;
  }
  throw InputError("the code object has an unknown layout");
}

enum class Picking : uint8_t {
  kUniform,
  kWeighted,  ///< By the table's size.
  kCached,    ///< Uniform, but from few enough at a time to stay in cache.
};

std::vector<Query> Pick(const std::vector<Code>& codes, int python,
                        Picking picking) {
  std::vector<size_t> ends;
  ends.reserve(codes.size());
  for (const Code& code : codes) {
    ends.push_back((ends.empty() ? 0 : ends.back()) +
                   (picking == Picking::kWeighted ? code.size : 1));
  }
  oracle::Random random(231);
  const int32_t unit = oracle::linetable::CodeUnit(python);
  const auto any_code = [&] {
    return &codes[std::upper_bound(ends.begin(), ends.end(),
                                   random.Below(ends.back())) -
                  ends.begin()];
  };
  std::vector<const Code*> few(kCachedTables);
  std::vector<Query> queries;
  while (queries.size() < kLookupsPerBatch) {
    const Code* code = any_code();
    if (picking == Picking::kCached) {
      if (queries.size() % kLookupsPerCachedSet == 0)
        std::generate(few.begin(), few.end(), any_code);
      code = few[random.Below(few.size())];
    }
    const int32_t offset =
        unit * static_cast<int32_t>(random.Below(code->code_size / unit));
    queries.push_back({code->object, code->index, offset});
  }
  return queries;
}

// Each answer is compared once; in every batch, their sum.
template <typename Lookup>
Side SideOf(const std::string& name, const std::vector<Query>& queries,
            const std::vector<int32_t>& wanted, Lookup lookup) {
  int64_t wanted_sum = 0;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (lookup(queries[i]) != wanted[i])
      throw Mismatch(name + " gave another line");
    wanted_sum += wanted[i];
  }
  return {name, [=, &queries]() mutable {
            int64_t sum = 0;
            const Cost cost = Timed(static_cast<double>(queries.size()), [&] {
              for (const Query& query : queries) sum += lookup(query);
            });
            if (sum != wanted_sum)
              throw Mismatch(name + " changed its answers");
            return cost;
          }};
}

// The limit of an index: one load, at a place that its header gives.
[[gnu::noinline]] int32_t LookUpInArray(const uint8_t* index, int32_t offset) {
  using linetable::internal::Header;
  return index[sizeof(Header) +
               std::min<uint32_t>(
                   offset / 2,
                   FieldOf<uint32_t>(index, offsetof(Header, last_unit)))];
}

Side ArraySide(const std::vector<Query>& queries) {
  return {
      "an array", [&queries] {
        return Timed(static_cast<double>(queries.size()), [&] {
          for (const Query& query : queries)
            benchmark::DoNotOptimize(LookUpInArray(query.index, query.offset));
        });
      }};
}

// Returns the indexes' storage, and points each code at its own.
Bytes BuildIndexes(int python, std::vector<Code>& codes) {
  const auto build = [&](const Code& code, uint8_t* index, size_t capacity) {
    return plumbline_index_build(python, code.table, code.size, code.first_line,
                                 index, capacity);
  };
  size_t total = 0;
  for (const Code& code : codes) total += build(code, nullptr, 0);
  // LookUpInArray can read past an index that has a bitmap.
  Bytes storage(total + (size_t{1} << 20));
  size_t used = 0;
  for (Code& code : codes) {
    code.index = &storage[used];
    used += build(code, &storage[used], total - used);
  }
  storage.resize(total);
  return storage;
}

void AgainstCPython(int python, const Measure& measure) {
  static auto& interpreters =
      *new std::map<int, Interpreter>;  // Never finalised.
  const Interpreter& interpreter =
      interpreters.try_emplace(python, python).first->second;
  const auto addr2line =
      interpreter.Find<int (*)(void*, int)>("PyCode_Addr2Line");
  std::vector<Code> codes = interpreter.Codes();
  double extra = 0;
  const Bytes indexes = BuildIndexes(python, codes);
  for (const Code& code : codes) extra -= static_cast<double>(code.size);
  extra = (extra + static_cast<double>(indexes.size())) /
          static_cast<double>(codes.size());

  const auto theirs = [=](const Query& q) {
    return addr2line(q.object, q.offset);
  };
  // Like CPython, we go from the code object to its table and first line, cache
  // misses and all.
  const size_t bytes_data = python < 300 ? 36 : 32;
  const size_t table_field = FindField(
      codes, [=](const Code& code) { return code.table - bytes_data; });
  const size_t line_field =
      FindField(codes, [](const Code& code) { return code.first_line; });
  const auto scan = [=](const Query& q) {
    int32_t line = -1;
    const uint8_t* bytes = FieldOf<const uint8_t*>(q.object, table_field);
    plumbline_lookup_line(
        python, bytes + bytes_data, FieldOf<size_t>(bytes, kBytesSize),
        FieldOf<int32_t>(q.object, line_field), q.offset, &line);
    return line;
  };
  // The first query of each stack looks up all of it.
  const auto by_stacks = [=](const std::vector<Query>& queries) {
    return
        [=, &queries, stack = std::array<plumbline_query, kFramesPerStack>()](
            const Query& q) mutable {
          const size_t place = (&q - queries.data()) % kFramesPerStack;
          for (size_t i = 0; place == 0 && i < kFramesPerStack; ++i) {
            const Query& frame = (&q)[i];
            const uint8_t* bytes =
                FieldOf<const uint8_t*>(frame.object, table_field);
            stack[i] = {bytes + bytes_data, FieldOf<size_t>(bytes, kBytesSize),
                        FieldOf<int32_t>(frame.object, line_field),
                        frame.offset, -1};
          }
          if (place == 0)
            plumbline_lookup_lines(python, stack.data(), stack.size());
          return stack[place].line;
        };
  };
  const auto indexed = [](const Query& q) {
    int32_t line = -1;
    plumbline_index_lookup_line(q.index, q.offset, &line);
    return line;
  };
  for (const auto& [picking, name] : {std::pair{Picking::kUniform, "uniform"},
                                      {Picking::kCached, "uniform, in cache"},
                                      {Picking::kWeighted, "weighted"}}) {
    const bool by_size = picking == Picking::kWeighted;
    const std::vector<Query> queries = Pick(codes, python, picking);
    const std::vector<int32_t> lines = Map(queries, theirs);
    const Side peer = SideOf("PyCode_Addr2Line", queries, lines, theirs);
    const std::string which = Format("{}, {}", PythonName(python), name);
    // A lookup in a cold table waits for two cache misses, as CPython's does.
    const bool is_cold = picking == Picking::kUniform;
    const double goal = python < 311 || is_cold ? 1 : by_size ? 5 : 3;
    measure({"Line lookup, " + which, "lookup",
             SideOf("C API", queries, lines, scan), peer, goal});
    if (is_cold) {
      measure(
          {"Batch lookup, " + which, "lookup",
           SideOf("32 frames at a time", queries, lines, by_stacks(queries)),
           peer, python < 311 ? 1.0 : 4.0});
    }
    if (picking == Picking::kCached) continue;
    // Their tables are so small that CPython takes little more than a call.
    const bool is_small = python < 310;
    measure({"Index lookup, " + which,
             "lookup",
             SideOf("index", queries, lines, indexed),
             is_small ? ArraySide(queries) : peer,
             is_small  ? 0.8
             : by_size ? 50.0
                       : 8.0,
             std::nullopt,
             {{"index less table, mean bytes", extra, 64}}});
  }
}

Benchmark Against(int python) {
  const std::string name = PythonName(python);
  return {"linetable/" + name, {"python-" + name}, [=](const Measure& measure) {
            AgainstCPython(python, measure);
          }};
}

const Registered<Benchmark> kLocations(Against(312));
const Registered<Benchmark> kRanges(Against(310));
const Registered<Benchmark> kSignedLnotab(Against(309));
const Registered<Benchmark> kUnsignedLnotab(Against(207));

}  // namespace
}  // namespace plumbline::bench
