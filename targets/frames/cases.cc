#include "targets/frames/cases.h"

#include "support/format.h"
#include "support/json_value.h"
#include "targets/frames/case_json.h"
#include "targets/frames/file_checks.h"
#include "targets/frames/planted/bugs.h"
#include "targets/frames/recording.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

struct Recording {
  decoder::Snapshot memory;
  model::Stacks truth;
};
struct SnapshotBytes {
  Bytes bytes;
};
struct CoreBytes {
  Bytes bytes;
};

// Run, Explain and ToRegression are overloaded for each kind of input.

Verdict Run(const HeapCase& input, const Implementation& implementation) {
  return CheckHeap(input, implementation);
}
Verdict Run(const MergeCase& input, const Implementation& implementation) {
  return CheckMerge(input, implementation);
}
Verdict Run(const Recording& input, const Implementation& implementation) {
  return CheckSnapshot(input.memory, input.truth, implementation);
}
Verdict Run(const SnapshotBytes& input, const Implementation& implementation) {
  return CheckSnapshotBytes(input.bytes, implementation);
}
Verdict Run(const CoreBytes& input, const Implementation& /*implementation*/) {
  return CheckCoreBytes(input.bytes);
}
Verdict Run(const model::CoreFile& core,
            const Implementation& /*implementation*/) {
  return CheckCore(core);
}

std::string BuildOf(const decoder::Snapshot& snapshot) {
  return decoder::BuildName(snapshot.runtime.python,
                            snapshot.runtime.free_threaded);
}

std::string Explain(const HeapCase& input) {
  using Trouble = HeapCase::Trouble;
  const bool timed = input.trouble == Trouble::kChange ||
                     input.trouble == Trouble::kFailingReads;
  std::string text =
      Format("A heap of Python {}. Trouble: {}{}.\n{}",
             decoder::BuildName(input.python, input.free_threaded),
             kTroubleNames[static_cast<size_t>(input.trouble)],
             timed ? Format(", from read {}", input.first_read) : "",
             Show(input.first.truth));
  if (!input.later.heap.objects().empty()) {
    text += "Later:\n" + Show(input.later.truth);
  }
  return text;
}
std::string Explain(const MergeCase& input) {
  return Format("A stack of Python {}, to merge with: {}\n",
                BuildOf(input.memory), Printable(Join(input.native, ", ")));
}
std::string Explain(const Recording& input) {
  return Format("Recorded from Python {}:\n{}", BuildOf(input.memory),
                Show(input.truth));
}
std::string Explain(const SnapshotBytes& input) {
  return Format(
      "A snapshot file of {}; `plumbline stacks --snapshot` reads it.\n",
      Counted(input.bytes.size(), "byte"));
}
std::string Explain(const CoreBytes& input) {
  return Format("A core file of {}.\n", Counted(input.bytes.size(), "byte"));
}
std::string Explain(const model::CoreFile& core) {
  return Format("A {} core file of {}, with {}.\n", core.cut ? "cut" : "whole",
                Counted(core.bytes.size(), "byte"),
                Counted(core.mappings.size(), "mapping"));
}

using frames::ToRegression;

Json ToRegression(const Recording& input) {
  return Json::object(
      {{"input", Json::object({{"kind", "recording"},
                               {"memory", SnapshotToJson(input.memory)}})},
       {"expected", StacksToJson(input.truth)}});
}
Json RawFile(std::string_view kind, const Bytes& bytes) {
  return Json::object(
      {{"input", Json::object({{"kind", kind}, {"bytes", ToHex(bytes)}})}});
}
Json ToRegression(const SnapshotBytes& input) {
  return RawFile("snapshot_file", input.bytes);
}
Json ToRegression(const CoreBytes& input) {
  return RawFile("core_file", input.bytes);
}

template <typename Input>
Json Save(const Input& input) {
  return ToRegression(input);
}

template <typename Input>
class CaseOf final : public Case {
 public:
  explicit CaseOf(Input input) : input_(std::move(input)) {}

  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    for (const Bug& bug : Bugs()) {
      if (bug.name == planted) return Run(input_, *bug.implementation);
    }
    return Run(input_, Ours());
  }
  [[nodiscard]] std::string Describe() const override {
    return Explain(input_);
  }
  [[nodiscard]] Json ToRegression() const override { return Save(input_); }

 private:
  Input input_;
};

template <typename Input>
std::unique_ptr<Case> MakeCase(Input input) {
  return std::make_unique<CaseOf<Input>>(std::move(input));
}

}  // namespace

std::unique_ptr<Case> DecodeHeap(ByteView input) {
  oracle::Choices choices(input);
  return MakeCase(GenerateHeapCase(choices));
}

std::unique_ptr<Case> DecodeMerge(ByteView input) {
  oracle::Choices choices(input);
  return MakeCase(GenerateMergeCase(choices));
}

std::unique_ptr<Case> DecodeSnapshotFile(ByteView input) {
  return MakeCase(SnapshotBytes{{input.begin(), input.end()}});
}

std::unique_ptr<Case> DecodeGeneratedCore(ByteView input) {
  oracle::Choices choices(input);
  return MakeCase(model::GenerateCore(choices));
}

std::unique_ptr<Case> DecodeCoreFile(ByteView input) {
  return MakeCase(CoreBytes{{input.begin(), input.end()}});
}

std::unique_ptr<Case> LoadCase(const JsonView& file) {
  const JsonView input = file["input"];
  const std::string& kind = input["kind"].String();
  if (kind == "heap") return MakeCase(HeapCaseFrom(file));
  if (kind == "merge") return MakeCase(MergeCaseFrom(file));
  if (kind == "recording") {
    return MakeCase(Recording{SnapshotFromJson(input["memory"]),
                              StacksFromJson(file["expected"])});
  }
  if (kind == "snapshot_file") return DecodeSnapshotFile(input["bytes"].Hex());
  if (kind == "core_file") {
    return file.Find("expected") ? MakeCase(CoreFrom(file))
                                 : DecodeCoreFile(input["bytes"].Hex());
  }
  input["kind"].Fail(
      "expected heap, merge, recording, snapshot_file or core_file");
}

}  // namespace plumbline::targets::frames
