#include <algorithm>
#include <array>
#include <exception>

#include "support/format.h"
#include "targets/pprof/ours.h"

namespace plumbline::targets::pprof {
namespace {

Verdict CheckRewrite(const Steps& subject, std::string_view file,
                     const ours::Limits& limits, const model::Decoded& truth) {
  const Reply reply =
      subject.Rewrite(AsText(ExactCopy(AsBytes(file)).view()), limits);
  if (!truth.faults.empty()) {
    if (!reply.error.empty()) return std::nullopt;
    return Finding{"accepted a bad profile", Render(truth.faults.front())};
  }
  if (!reply.error.empty())
    return Finding{"refused a valid profile", reply.error};
  return JudgeFile(reply.file, truth.profile);
}

Verdict CheckSum(const Truth& truth, const Steps& subject, bool reversed) {
  const ours::Limits limits = truth.input.limits();
  std::vector<std::string_view> files;
  for (size_t i = 0; i < truth.files.size(); ++i) {
    const std::string_view file = truth.input.files[i];
    if (truth.summed[i]) {
      files.push_back(file);
    } else if (truth.files[i].faults.empty() &&
               subject.Merge(std::array{files.front(), file}, limits)
                   .error.empty()) {
      return Finding{"merged incompatible profiles", Format("file {}", i)};
    }
  }
  if (reversed) std::reverse(files.begin(), files.end());
  const Reply reply = subject.Merge(files, limits);
  const std::optional<model::Profile> wanted = truth.Sum();
  const bool has_sum = wanted && !Misleads(truth.Terms(), *wanted);
  if (reply.error.empty())
    return has_sum ? JudgeFile(reply.file, *wanted)
                   : Finding{"no refusal", "they have no sum"};
  return has_sum ? Verdict({"valid profiles refused", reply.error})
                 : std::nullopt;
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

Verdict Check(const Truth& truth, const Steps& subject, Laws laws) try {
  const auto rewrite = [&](size_t i) {
    return CheckRewrite(subject, truth.input.files[i], truth.input.limits(),
                        truth.files[i]);
  };
  // One term has one order, and more are summed in two.
  const size_t orders = std::min<size_t>(
      std::count(truth.summed.begin(), truth.summed.end(), true), 2);
  return laws.OneOf(1 + orders, [&](size_t law) {
    return law == 0 ? laws.OneOf(truth.files.size(), rewrite)
                    : CheckSum(truth, subject, law == 2);
  });
} catch (const std::exception& thrown) {
  return Finding{"exception", thrown.what()};
}

}  // namespace plumbline::targets::pprof
