// What a subject gives `conform`, `adapter` and the kit: how to ask other code
// about it, one line each way, and how to judge the replies.
#ifndef TARGETS_CONFORMANCE_SUITE_H_
#define TARGETS_CONFORMANCE_SUITE_H_

#include <map>
#include <set>

#include "support/arguments.h"
#include "support/error.h"
#include "targets/engine/finding.h"
#include "targets/engine/subject.h"

namespace plumbline::targets {

/// Whole replies. The second is for a subject or version that is not handled.
inline constexpr const char* kError = "error";
inline constexpr const char* kUnsupported = "unsupported";

/// The reply "ok" to a request that names a folder stands for this file there.
/// We then hold the reply as kOkWithFile and the file's bytes.
inline constexpr const char* kOutputFile = "out.pb.gz";
inline constexpr std::string_view kOkWithFile = "ok\n";

struct File {
  std::string name;
  std::string bytes;
};
using Files = std::shared_ptr<const std::vector<File>>;

struct Request {
  std::vector<std::string> words;
  Files files;  ///< If set, the line ends with the path that leads to them.
};

/// An implementation: ours, a planted bug or a user's. It gives a reply, and
/// throws InputError if the request breaks the protocol.
using Solver = std::function<std::string(const Request&)>;

/// One that is to get another reply than `error`.
struct BadRequest : InputError {
  BadRequest(const InputError& cause, std::string its_reply)
      : InputError(cause), reply(std::move(its_reply)) {}
  std::string reply;
};

/// The options that the user gave, with their values.
using Declared = std::map<std::string, std::string, std::less<>>;

/// A kind of question. An adapter that dies on one is still judged on the rest.
struct Topic {
  std::string_view id;     ///< Stable: known-failures files hold it.
  std::string_view words;  ///< "a malformed table"
  bool damaged = false;
};
inline constexpr Topic kValid = {"valid", "valid input"};
inline constexpr Topic kDamaged = {"damaged", "damaged input", true};

/// A request, and how to judge a reply to it.
struct Question {
  std::string variant;  ///< Heads a row of the report: "3.12".
  Topic topic;
  Request request;
  std::function<std::string()> describe;
  /// Throws InputError if the reply breaks the protocol. A finding's cause is
  /// its symptom.
  std::function<Verdict(std::string_view reply, const Declared&)> judge;
  /// Equal for replies that say the same. If it is unset, the reply is that.
  std::function<std::string(std::string_view reply)> meaning;

  /// Optional, where the request varies from run to run: what does not.
  std::function<std::string()> identity;
  /// If set, it is why any reply passes. Only a breakdown is then a failure.
  std::string excuse;

  /// The case to shrink and to save. QuestionsOf sets it, if the suite did not.
  std::function<CasePtr()> input;
  bool contrived = false;  ///< Real programs seldom give it, valid as it is.

  /// So many of the request's last words each ask for one word of the reply.
  size_t answers = 1;
  /// Where that is over 1: the question that asks for only one of them.
  std::function<Question(size_t answer)> alone;
  /// If it is about a stepped program: the states there that it stands for.
  /// `error` then passes, as does a reply that `refuses`, but both are counted.
  size_t states = 0;
  std::function<bool(std::string_view reply)> refuses;
  /// Optional: whether those conventions leave it out, whatever its topic.
  std::function<bool(const Declared&)> waived;
  /// Optional, for an example: its parts, and how poor a one it would make.
  std::function<std::vector<Fact>(std::string_view reply)> facts;
  std::function<int(std::string_view reply)> example_rank;
  /// What those point to, if they do not own it.
  std::shared_ptr<const void> state;

  [[nodiscard]] bool ordinary() const {
    return topic.id == kValid.id && !contrived;
  }
  [[nodiscard]] size_t Size() const;
  [[nodiscard]] Question Alone(size_t answer) const;
  /// Each answer of a reply that keeps to the protocol.
  [[nodiscard]] std::vector<std::string_view> AnswersIn(
      std::string_view reply) const;
  [[nodiscard]] std::string MeaningOf(std::string_view reply) const;
};

struct Convention {
  std::string option;
  std::string help;
  std::vector<std::string_view> waives;  ///< Topics that are then not asked.
  /// Set if it takes a number. It gives the one that would leave out a shrunk
  /// example, if any is plausible.
  std::function<std::string(const Question& example)> value_for;
  /// Set if it waives so much that it is offered only for this planted bug.
  std::string only_for;
};

/// A finding's cause, and a stable word for it.
struct Symptom {
  std::string_view id;
  std::string_view summary;
};

struct Suite {
  /// Which cases to give.
  struct Scope {
    std::string root;  ///< The folder that holds corpus/.
    uint64_t seed;
    std::set<std::string> variants;  ///< Those of others may be left out.
    bool recorded = true;  ///< If not, so may those that no seed changes.
  };

  std::string runtime;  ///< What the variants are versions of: "Python".
  std::vector<std::string> variants;
  /// Such as "pclntab ADDRESS PATH", or ending in "FOLDER". With none, any line
  /// is a request, and has no file; a solver may get it as one word.
  std::vector<std::string> requests;
  std::vector<Convention> conventions;
  /// Targets whose shipped seeds are asked, and those that also generate cases.
  std::vector<std::string> seeded;
  std::vector<std::string> generators;
  size_t generated = 0;  ///< Cases from each of those.
  std::function<std::vector<Question>(const Case&)> questions;
  /// Those recorded from real programs, and any that the generators lack.
  std::function<std::vector<CasePtr>(const Scope&)> cases;
  /// In place of those two: questions about a program that it runs on this
  /// machine. They have no case. It leaves out a variant that is not installed.
  std::function<std::vector<Question>(const Scope&)> recorded_here;
  /// With those planted bugs, or ours if there is none.
  std::function<Solver(const Planting& planted)> solver;
  bool combines_bugs = true;  ///< If not, `solver` takes at most one.

  // The rest is optional.

  /// What many implementations do on purpose. Each can be planted, and changes
  /// what their bugs give.
  std::vector<PlantedBug> habits;
  /// Any other's id is made from its words, and its topic.
  std::vector<Symptom> symptoms;
  /// The variants in an item of --versions, if it may be more than a name.
  /// Throws InputError.
  std::function<std::vector<std::string>(std::string_view item)> variants_in;
  /// Set if each variant may have code of its own. Variants of one family have
  /// one format.
  std::function<std::string(const std::string& variant)> family_of;
  /// What to ask for a regression, in place of just that case.
  std::function<std::vector<CasePtr>(const Case&, const Scope&)> widen;
  /// Whether two wrong meanings agree as far as both go.
  std::function<bool(const std::string&, const std::string&)> agree;
  /// Inputs of the kit that are as like this one as may be, for each variant.
  std::function<std::vector<std::string>(const std::string& input)> siblings;
  size_t samples = 100;  ///< Answers that a diagnosis can afford to try.

  /// Null if no request starts with that word.
  [[nodiscard]] const std::string* UsageOf(std::string_view word) const;
  [[nodiscard]] bool NamesFolder(const Request& request) const;
  [[nodiscard]] bool Waives(const Declared& declared,
                            const Question& question) const;

  /// Adds --versions and the conventions.
  void Declare(Arguments& arguments, Declared& declared) const;
  /// The same options in one text. Throws InputError.
  [[nodiscard]] Declared ParseDeclared(std::string_view options) const;
  /// Those that --versions names, in order. Each must be supported.
  [[nodiscard]] std::vector<std::string> Required(const Declared&) const;
  /// The usual spelling of a variant's name; empty if `text` is none.
  [[nodiscard]] std::string VariantName(std::string_view text) const;

  /// A finding's cause, as both `conform` and the kit give it.
  [[nodiscard]] std::string SymptomOf(const Question&, const Finding&) const;
  [[nodiscard]] std::string IdOf(std::string_view symptom) const;
};

/// Sorted by name. Unlike Subjects(), it has those with no fuzz target.
std::vector<const Subject*> SubjectsWithSuites();

/// The suite's habits, and the subject's bugs.
std::vector<const PlantedBug*> PlantableIn(const Subject& subject);

/// The reply's file. Nothing for `error` or `unsupported`; anything else
/// throws.
std::optional<std::string_view> FileOf(std::string_view reply);

/// `bytes` with one changed, or cut short, as their content chooses.
std::string Spoilt(std::string bytes);

/// Starts a text that only a kit's fuzzer holds. The subject's name follows.
inline constexpr std::string_view kKitMark = "PLUMBLINE KIT 3 FOR ";

std::vector<Question> QuestionsOf(const Suite& suite, const CasePtr& input);

/// By variant: those of the generated and the shipped cases, and of the user's
/// `regressions`. Each variant's first is a plain and valid one.
std::map<std::string, std::vector<Question>> GatherQuestions(
    const Subject& subject, const Suite::Scope& scope,
    const std::vector<JsonView>& regressions);

/// The regression files in corpus/SUBJECT/vectors.
std::vector<CasePtr> LoadStoredVectors(const std::string& root,
                                       const std::string& subject);

}  // namespace plumbline::targets

#endif  // TARGETS_CONFORMANCE_SUITE_H_
