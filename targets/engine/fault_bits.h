// For an enum whose values are bits, one for each planted fault.
#ifndef TARGETS_ENGINE_FAULT_BITS_H_
#define TARGETS_ENGINE_FAULT_BITS_H_

#include <cstdint>

namespace plumbline::targets {

template <typename Fault>
constexpr Fault Both(Fault a, Fault b) {
  return static_cast<Fault>(static_cast<uint32_t>(a) |
                            static_cast<uint32_t>(b));
}

template <typename Fault>
constexpr bool Includes(Fault all, Fault one) {
  return Both(all, one) == all;
}

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_FAULT_BITS_H_
