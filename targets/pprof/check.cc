#include "targets/pprof/check.h"

#include <algorithm>
#include <array>
#include <exception>

#include "support/format.h"

namespace plumbline::targets::pprof {
namespace {

// Like Compare, for a file that an implementation wrote.
Verdict CompareFile(const char* cause, std::string_view file,
                    const model::Profile& wanted, bool in_order = true) {
  // Deflate packs no tighter than about 1000 to 1.
  model::Decoded got =
      model::Decode(file, file.size() * (file.starts_with('\x1f') ? 1100 : 1));
  if (!got.faults.empty()) {
    return Finding{"wrote a bad profile", Render(got.faults.front())};
  }
  // Sorting by a merge would also hide samples that were left unsummed.
  if (!in_order && got.profile.samples.size() == wanted.samples.size()) {
    got.profile = model::Merge({got.profile}).value_or(got.profile);
  }
  return Compare(cause, got.profile, wanted);
}

Verdict CheckRewrite(const Implementation& subject, std::string_view file,
                     size_t max_size, const model::Decoded& truth) {
  // A copy with no terminator, so that ASan sees a read past the end.
  const std::vector<char> copy(file.begin(), file.end());
  const Reply reply = subject.Rewrite({copy.data(), copy.size()}, max_size);
  if (!truth.faults.empty()) {
    if (!reply.error.empty()) return std::nullopt;
    return Finding{"accepted a bad profile", Render(truth.faults.front())};
  }
  if (!reply.error.empty())
    return Finding{"refused a valid profile", reply.error};
  return CompareFile("round trip changed the profile", reply.file,
                     truth.profile);
}

Verdict CheckSum(const Implementation& subject,
                 std::span<const std::string_view> files, size_t max_size,
                 const std::optional<model::Profile>& wanted) {
  const Reply reply = subject.Merge(files, max_size);
  if (!wanted) {
    if (!reply.error.empty()) return std::nullopt;
    return Finding{"missed an overflow", ""};
  }
  if (!reply.error.empty()) return Finding{"refused to merge", reply.error};
  return CompareFile("wrong merge", reply.file, *wanted, subject.IsCanonical());
}

Verdict CheckAll(const Truth& truth, const Implementation& subject,
                 bool also_reversed) {
  const size_t max_size = truth.input.max_size;
  std::vector<std::string_view> files;
  for (size_t i = 0; i < truth.files.size(); ++i) {
    const std::string_view file = truth.input.files[i];
    const model::Decoded& decoded = truth.files[i];
    if (auto wrong = CheckRewrite(subject, file, max_size, decoded))
      return wrong;
    if (!decoded.faults.empty()) continue;
    if (truth.summed[i]) {
      files.push_back(file);
    } else if (subject.Merge(std::array{files.front(), file}, max_size)
                   .error.empty()) {
      return Finding{"merged incompatible profiles", Format("file {}", i)};
    }
  }
  if (files.empty()) return std::nullopt;
  if (auto wrong = CheckSum(subject, files, max_size, truth.sum)) return wrong;
  if (!also_reversed || files.size() == 1) return std::nullopt;
  std::reverse(files.begin(), files.end());
  return CheckSum(subject, files, max_size, truth.sum);
}

}  // namespace

Truth::Truth(const Input& given) : input(given) {
  std::vector<model::Profile> terms;
  for (const std::string& bytes : input.files) {
    const auto& file = files.emplace_back(model::Decode(bytes, input.max_size));
    summed.push_back(file.faults.empty() &&
                     (terms.empty() || Compatible(terms[0], file.profile)));
    if (summed.back()) terms.push_back(file.profile);
  }
  if (!terms.empty()) sum = model::Merge(terms);
}

Verdict Check(const Truth& truth, const Implementation& implementation,
              bool also_reversed) {
  try {
    return CheckAll(truth, implementation, also_reversed);
  } catch (const std::exception& thrown) {
    return Finding{"exception", thrown.what()};
  }
}

Verdict Compare(const char* cause, const model::Profile& got,
                const model::Profile& wanted) {
  if (got == wanted) return std::nullopt;
  const std::vector<std::string> a = Render(got);
  const std::vector<std::string> b = Render(wanted);
  const auto [at_a, at_b] =
      std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  return Finding{cause, Format("got:    {}\nwanted: {}",
                               at_a == a.end() ? "no more" : *at_a,
                               at_b == b.end() ? "no more" : *at_b)};
}

}  // namespace plumbline::targets::pprof
