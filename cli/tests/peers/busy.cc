// A program to profile, with the sorts of name that C++ has.
#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>
#include <map>
#include <memory>
#include <regex>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

namespace shop {
namespace {

enum class Unit : char { kGram = 'g', kLitre = 'l' };

template <typename Number, Unit kUnit, unsigned kScale>
struct Amount {
  Number value = 0;

  explicit operator double() const {
    return static_cast<double>(value) / kScale;
  }
  template <typename Other>
  bool operator<(const Other& other) const {
    return static_cast<double>(*this) < static_cast<double>(other);
  }
};

}  // namespace

struct Item {
  virtual ~Item() = default;
  [[nodiscard]] virtual std::string Label(unsigned long number) const = 0;
};

struct Fruit : Item {
  [[nodiscard]] std::string Label(unsigned long number) const override {
    std::ostringstream text;
    text << "fruit-" << number % 977;
    return text.str();
  }
};

template <typename Weight>
class Cart {
 public:
  void Add(const Item& item, unsigned long number) {
    weights_.push_back({static_cast<int>(number * 7919 % 1009)});
    ++counts_[{item.Label(number), number % 3}];
  }

  size_t Count(const std::function<bool(const std::string&)>& wanted) {
    std::sort(weights_.begin(), weights_.end(),
              [](const auto& a, const auto& b) { return a < b; });
    return std::count_if(counts_.begin(), counts_.end(), [&](const auto& each) {
      return wanted(std::get<0>(each.first));
    });
  }

 private:
  std::vector<Weight> weights_;
  std::map<std::tuple<std::string, long long>, short> counts_;
};

template <typename Weight>
size_t Visit(const std::regex& pattern) {
  const std::unique_ptr<Item> item = std::make_unique<Fruit>();
  Cart<Weight> cart;
  for (unsigned long i = 0; i < 2000; ++i) cart.Add(*item, i);
  return cart.Count([&](const std::string& label) {
    return std::regex_search(label, pattern);
  });
}

}  // namespace shop

int main() {
  const std::regex pattern("t-(1|7)+[0-5]$");
  size_t total = 0;
  while (std::clock() < 2 * CLOCKS_PER_SEC) {
    total += shop::Visit<shop::Amount<long, shop::Unit::kGram, 1000>>(pattern);
    total += shop::Visit<shop::Amount<int, shop::Unit::kLitre, 1>>(pattern);
  }
  std::printf("%zu\n", total);
}
