// Lets a file add itself to a list, so that no central file names them all.
#ifndef SUPPORT_REGISTRY_H_
#define SUPPORT_REGISTRY_H_

#include <utility>
#include <vector>

namespace plumbline {

/// `const Registered<Thing> kMine(Thing{...});` at namespace scope adds one.
/// The file must be linked as an object: from an archive it would be dropped.
template <typename T>
class Registered {
 public:
  explicit Registered(T item) { Items().push_back(std::move(item)); }

  /// In link order.
  static const std::vector<T>& All() { return Items(); }

 private:
  static std::vector<T>& Items() {
    static auto* const items = new std::vector<T>;
    return *items;
  }
};

}  // namespace plumbline

#endif  // SUPPORT_REGISTRY_H_
