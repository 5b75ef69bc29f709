#ifndef TARGETS_FUZZING_SANITIZED_H_
#define TARGETS_FUZZING_SANITIZED_H_

namespace plumbline::targets {

#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool kSanitized = true;
#elif defined(__has_feature)
inline constexpr bool kSanitized = __has_feature(address_sanitizer);
#else
inline constexpr bool kSanitized = false;
#endif

}  // namespace plumbline::targets

#endif  // TARGETS_FUZZING_SANITIZED_H_
