// What a subject gives `conform` and `adapter`: how to ask another program
// about it, one line each way, and how to judge the replies.
#ifndef TARGETS_ENGINE_PROTOCOL_H_
#define TARGETS_ENGINE_PROTOCOL_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/arguments.h"
#include "targets/engine/cause.h"
#include "targets/engine/serve.h"
#include "targets/engine/subject.h"

namespace plumbline::targets {

/// Heads one row of a report.
struct Variant {
  std::string name;    ///< "3.12"
  std::string family;  ///< A hang on one variant stands for its whole family.
  bool required = false;  ///< It may not be `unsupported`.
};

/// A kind of question. An adapter that dies on one is still judged on the rest.
struct Topic {
  std::string_view id;     ///< Stable: "malformed".
  std::string_view words;  ///< "a malformed table"
};

enum class Source : uint8_t {
  kShipped,    ///< It may change with a release, or with a runtime.
  kGenerated,  ///< A seed gives the same ones in every release.
  kUsers,
};

struct File {
  std::string name;
  std::string bytes;
};
using Files = std::shared_ptr<const std::vector<File>>;

/// The reply "ok" to a request that names a folder stands for this file there.
/// We then hold the reply as kOkWithFile and the file's bytes.
inline constexpr const char* kOutputFile = "out.pb.gz";
inline constexpr std::string_view kOkWithFile = "ok\n";

/// A case that can be put to an adapter. Its reductions are questions too.
class Question : public Case, public std::enable_shared_from_this<Question> {
 public:
  /// The line to send, and the same as words for a shell's `echo`.
  [[nodiscard]] virtual std::string Line() const = 0;
  [[nodiscard]] virtual std::string ShellWords() const = 0;
  /// What was asked, in a line.
  [[nodiscard]] virtual Fact Summary() const = 0;
  /// Throws InputError if the reply breaks the protocol.
  [[nodiscard]] virtual bool IsRight(std::string_view reply) const = 0;

  /// It, and any others that the same input gives. A smaller input may show a
  /// fault in another of them.
  [[nodiscard]] virtual std::vector<std::shared_ptr<const Question>> Siblings()
      const {
    return {shared_from_this()};
  }

  /// If set, the line ends with the path of the one file, or of their folder.
  Files files;
  bool names_folder = false;

  Source source = Source::kShipped;
  bool is_everyday = false;  ///< It is what real programs mostly give.
  Topic topic;
  size_t answers = 1;  ///< That it asks for. With none, it is not sent.
  size_t waived = 0;   ///< Answers that the user's conventions left out.
};
using QuestionPtr = std::shared_ptr<const Question>;

struct Exchange {
  QuestionPtr question;
  std::string reply;
  bool right = false;
};

/// The answers in one reply that are wrong in one way.
struct Mistake {
  Cause cause;
  QuestionPtr alone;               ///< Asks for only the clearest of them.
  std::vector<Fact> facts;         ///< What it got and wanted.
  std::vector<int64_t> obscurity;  ///< The lowest makes a cause's example.
  std::string_view symptom;        ///< Shrinking keeps it.
  std::function<Fact()> source;    ///< Set if a real program shows it.
  size_t count = 1;
};

/// Names the causes of what is wrong in a reply.
using Diagnosis = std::function<std::vector<Mistake>(const Question&,
                                                     std::string_view reply)>;

/// Lives as long as its questions.
class Protocol {
 public:
  virtual ~Protocol() = default;

  /// Adds the subject's options, which are set before any other call.
  virtual void Declare(Arguments& arguments) = 0;

  /// What the variants are versions of: "Python".
  [[nodiscard]] virtual std::string Runtime() const = 0;
  /// The usual spelling of a variant's name; empty if `text` is none.
  [[nodiscard]] virtual std::string VariantName(
      std::string_view text) const = 0;
  [[nodiscard]] virtual std::vector<Variant> Variants() const = 0;

  /// The stored vectors and cases generated from `seed`, the plainest first.
  /// Never empty.
  [[nodiscard]] virtual std::vector<QuestionPtr> Questions(
      const Variant& variant, const std::string& root, uint64_t seed) const = 0;
  /// Adds what a regression file asks of that variant, if anything.
  virtual void AddRegression(const Variant& variant, const JsonView& file,
                             Source source,
                             std::vector<QuestionPtr>& questions) const = 0;
  /// Adds those that take a real runtime, and returns a note for the row.
  virtual std::string AddRealQuestions(
      const Variant& /*variant*/,
      std::vector<QuestionPtr>& /*questions*/) const {
    return "";
  }

  /// Learns what it can from all of one variant's exchanges.
  [[nodiscard]] virtual Diagnosis Diagnose(
      const std::vector<Exchange>& exchanges) const = 0;
  /// If so, Diagnose is called once, with the exchanges of every variant.
  [[nodiscard]] virtual bool DiagnosesAllAtOnce() const { return false; }

  /// What Serve can plant: bugs, and conventions too.
  [[nodiscard]] virtual std::vector<PlantedBug> Faults() const = 0;
  /// Our decoder, or one with these faults.
  [[nodiscard]] virtual Server Serve(
      const std::vector<std::string>& faults) const = 0;
};

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_PROTOCOL_H_
