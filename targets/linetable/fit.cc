#include "targets/linetable/fit.h"

#include <algorithm>
#include <bit>

namespace plumbline::targets::linetable {
namespace {

struct Guess {
  size_t misses = SIZE_MAX;
  FaultSet faults = 0;
};

// It stops counting at `most`, which is then no better than what is known.
size_t Misses(const std::vector<Sample>& samples, FaultSet faults,
              size_t most = SIZE_MAX) {
  size_t misses = 0;
  for (size_t i = 0; i < samples.size() && misses < most; ++i)
    misses += samples[i].Fits(faults) ? 0 : 1;
  return misses;
}

// A fault is named only if it predicts: nearly wherever it would change an
// answer, the decoder gives that very answer. Chance agreement does not. A
// fault that we do not know may spoil as many of those as it does of the
// others.
bool Predicts(const std::vector<Sample>& samples, FaultSet faults,
              FaultSet fault) {
  size_t changed = 0;
  size_t right = 0;
  size_t refuted = 0;
  size_t others_right = 0;
  for (const Sample& sample : samples) {
    const bool fits = sample.Fits(faults);
    const bool fits_without = sample.Fits(faults & ~fault);
    if ((fits && fits_without) ||
        Agree(sample.With(faults), sample.With(faults & ~fault))) {
      others_right += fits ? 1 : 0;
      continue;
    }
    ++changed;
    right += fits ? 1 : 0;
    refuted += fits_without ? 1 : 0;
  }
  if (right > 0 && 10 * right >= 9 * changed) return true;
  constexpr size_t kFewest = 10;
  const size_t others = samples.size() - changed;
  return right >= kFewest && 2 * right >= changed && 9 * refuted <= right &&
         2 * others_right >= others &&
         4 * right * others >= 3 * changed * others_right;
}

// Adds one step after another, for as long as one leaves fewer misses.
Guess Improve(const std::vector<Sample>& samples,
              const std::vector<FaultSet>& steps, Guess guess) {
  for (FaultSet last = ~guess.faults;
       guess.misses > 0 && last != guess.faults;) {
    last = guess.faults;
    for (const FaultSet step : steps) {
      const size_t misses = Misses(samples, last | step, guess.misses);
      if (misses < guess.misses) guess = {misses, last | step};
    }
  }
  return guess;
}

// Those that change some answer on this version.
std::vector<FaultSet> Suspects(const std::vector<Sample>& samples) {
  std::vector<FaultSet> suspects;
  for (const KnownFault& known : KnownFaults()) {
    const auto shows = [&](const Sample& sample) {
      return !Agree(sample.With(known.fault), sample.With(0));
    };
    if (known.shows == KnownFault::kInAnswers &&
        (known.fault == kLastLinePastEnd ||
         std::any_of(samples.begin(), samples.end(), shows))) {
      suspects.push_back(known.fault);
    }
  }
  return suspects;
}

}  // namespace

FaultSet Fit(const std::vector<Sample>& samples, FaultSet declared) {
  const std::vector<FaultSet> singles = Suspects(samples);
  Guess best = Improve(samples, singles, {Misses(samples, declared), declared});
  // Two faults can each hide the other, so that neither helps alone. One that
  // helps alone can also be a poor stand-in for two.
  if (best.misses > 0) {
    constexpr size_t kMostForPairs = 300;
    std::vector<Sample> few;
    for (size_t i = 0; i < samples.size();
         i += 1 + samples.size() / kMostForPairs)
      few.push_back(samples[i]);
    Guess pair;
    for (const FaultSet habits :
         {0U, FaultSet{kLastLinePastEnd}, kLastLinePastEnd | kPreviousLine}) {
      for (size_t i = 0; i < singles.size(); ++i) {
        for (size_t j = 0; j <= i; ++j) {
          const FaultSet faults = declared | habits | singles[i] | singles[j];
          const size_t misses = Misses(
              few, faults, pair.misses + (pair.misses < SIZE_MAX ? 1 : 0));
          if (std::pair(misses, std::popcount(faults)) <
              std::pair(pair.misses, std::popcount(pair.faults)))
            pair = {misses, faults};
        }
      }
    }
    pair =
        Improve(samples, singles, {Misses(samples, pair.faults), pair.faults});
    if (pair.misses < best.misses) best = pair;
  }
  for (const KnownFault& known : KnownFaults()) {
    if ((best.faults & known.fault) != 0 &&
        !Predicts(samples, best.faults, known.fault))
      best.faults &= ~known.fault;
  }
  return best.faults;
}

std::map<Fault, const KnownFault*> Lookalikes(
    const std::vector<Sample>& samples, FaultSet faults) {
  std::map<Fault, const KnownFault*> lookalikes;
  const size_t misses = Misses(samples, faults);
  for (const KnownFault& named : KnownFaults()) {
    if ((faults & named.fault & ~kHabits) == 0) continue;
    const FaultSet rest = faults & ~named.fault;
    // It must explain nine in ten of the answers that the named one does.
    const size_t most =
        misses + (std::max(Misses(samples, rest), misses) - misses) / 10 + 1;
    for (const KnownFault& other : KnownFaults()) {
      if (other.shows == KnownFault::kInAnswers &&
          (other.fault & (faults | kHabits)) == 0 &&
          Misses(samples, rest | other.fault, most) < most) {
        lookalikes.emplace(named.fault, &other);
      }
    }
  }
  return lookalikes;
}

}  // namespace plumbline::targets::linetable
