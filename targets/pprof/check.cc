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
  model::Decoded got = model::Decode(file, file.size() * 1100);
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

Verdict CheckSum(const Truth& truth, const Implementation& subject,
                 bool reversed) {
  const size_t max_size = truth.input.max_size;
  std::vector<std::string_view> files;
  for (size_t i = 0; i < truth.files.size(); ++i) {
    const std::string_view file = truth.input.files[i];
    if (truth.summed[i]) {
      files.push_back(file);
    } else if (truth.files[i].faults.empty() &&
               subject.Merge(std::array{files.front(), file}, max_size)
                   .error.empty()) {
      return Finding{"merged incompatible profiles", Format("file {}", i)};
    }
  }
  if (reversed) std::reverse(files.begin(), files.end());
  const Reply reply = subject.Merge(files, max_size);
  const std::optional<model::Profile> wanted = truth.Sum();
  if (!wanted) {
    if (!reply.error.empty()) return std::nullopt;
    return Finding{
        truth.input.lenient ? "merged what has no sum" : "missed an overflow",
        ""};
  }
  if (Misleads(truth.Terms(), *wanted)) {
    if (!reply.error.empty()) return std::nullopt;
    if (subject.IsCanonical()) return Finding{"merged what has no sum", ""};
  }
  if (!reply.error.empty()) return Finding{"refused to merge", reply.error};
  return CompareFile("wrong merge", reply.file, *wanted, subject.IsCanonical());
}

}  // namespace

Truth::Truth(const Input& given) : input(given) {
  files.reserve(input.files.size());
  const model::Profile* first = nullptr;
  for (const std::string& bytes : input.files) {
    const auto& file =
        files.emplace_back(model::Decode(bytes, input.max_size, input.lenient));
    if (first == nullptr && file.faults.empty()) first = &file.profile;
    summed.push_back(file.faults.empty() &&
                     (input.lenient || Compatible(*first, file.profile)));
  }
}

std::vector<model::Profile> Truth::Terms() const {
  std::vector<model::Profile> terms;
  terms.reserve(files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    if (summed[i]) terms.push_back(files[i].profile);
  }
  return terms;
}

std::optional<model::Profile> Truth::Sum() const {
  std::vector<model::Profile> terms = Terms();
  if (terms.empty()) return std::nullopt;
  return (input.lenient ? model::MergeLeniently
                        : model::Merge)(std::move(terms));
}

Verdict Check(const Truth& truth, const Implementation& implementation,
              Laws laws) try {
  const auto rewrite = [&](size_t i) {
    return CheckRewrite(implementation, truth.input.files[i],
                        truth.input.max_size, truth.files[i]);
  };
  // One term has one order, and more are summed in two.
  const size_t orders = std::min<size_t>(
      std::count(truth.summed.begin(), truth.summed.end(), true), 2);
  return laws.OneOf(1 + orders, [&](size_t law) {
    return law == 0 ? laws.OneOf(truth.files.size(), rewrite)
                    : CheckSum(truth, implementation, law == 2);
  });
} catch (const std::exception& thrown) {
  return Finding{"exception", thrown.what()};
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
