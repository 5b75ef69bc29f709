// profile GO-BINARY <STACKS >OUT.pb.gz, where each line is a stack of hex PCs.
#include <plumbline/pclntab.h>
#include <plumbline/pprof_builder.h>

#include <fstream>
#include <iostream>
#include <sstream>

int main(int argc, char** argv) {
  std::ifstream file(argc > 1 ? argv[1] : "");
  const std::vector<uint8_t> binary(std::istreambuf_iterator<char>(file), {});
  plumbline::pclntab::Table table;
  if (const auto error = table.Open(binary)) {
    std::cerr << error->message << '\n';
    return 2;
  }
  plumbline::pclntab::Symbolizer symbolizer(table, /*load_bias=*/0);
  plumbline::pprof::Builder builder(symbolizer, {});  // Of samples/count.
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    std::vector<uint64_t> stack;
    for (uint64_t pc = 0; words >> std::hex >> pc;) stack.push_back(pc);
    const int64_t values[] = {1};
    if (builder.Add(stack, values)) return 1;
  }
  std::string bytes;
  if (plumbline::pprof::Write(builder.Build(), bytes)) return 1;
  return std::cout << bytes << std::flush ? 0 : 2;
}
