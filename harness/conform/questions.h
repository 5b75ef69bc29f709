// What `conform` asks about one Python version.
#ifndef HARNESS_CONFORM_QUESTIONS_H_
#define HARNESS_CONFORM_QUESTIONS_H_

#include <memory>
#include <string>
#include <vector>

#include "targets/linetable/recorded.h"

namespace plumbline::harness {

/// A request holds offsets of one topic, so that an adapter that dies on, say,
/// negative offsets is still judged on the rest.
enum class Topic : uint8_t {
  kValid,
  kNegativeLine,
  kNegativeOffset,
  kPastEnd,
  kMalformed
};

Topic TopicOf(const targets::linetable::Request& request,
              const targets::linetable::Model& model, int32_t offset);

/// The Python that a table was compiled from.
struct Origin {
  std::string file;
  std::string function;
  std::string text;  ///< If empty, it is in the file.
};

struct Question {
  targets::linetable::Request request;
  Topic topic = Topic::kValid;
  std::shared_ptr<const Origin> origin;  ///< Null for a generated table.
};

/// The vectors, the regressions, and tables generated from `seed`.
std::vector<Question> StandardQuestions(int python, uint64_t seed);

/// Adds questions about a code object of real code.
void AddRealCode(targets::linetable::Recorded recorded,
                 std::vector<Question>& questions);

/// A valid table of `size` bytes, an even number, that repeats one entry.
targets::linetable::Request PlainTable(int python, size_t size);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_QUESTIONS_H_
