// OpenTelemetry's profiles: ProfilesData, as of opentelemetry-proto 1.10.
#include <protozero/pbf_reader.hpp>

#include "harness/formats/formats.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

using protozero::pbf_wire_type;

// It throws what protozero does. Each call passes over the whole message.
struct Message {
  [[nodiscard]] std::vector<Message> All(uint32_t field) const {
    std::vector<Message> all;
    for (protozero::pbf_reader reader(bytes.data(), bytes.size());
         reader.next(field, pbf_wire_type::length_delimited);) {
      const protozero::data_view view = reader.get_view();
      all.push_back({{view.data(), view.size()}});
    }
    return all;
  }
  [[nodiscard]] Message One(uint32_t field) const {
    const std::vector<Message> all = All(field);
    return all.empty() ? Message{} : all.back();
  }
  // Packed or not. Packed ones are varints, unless they are `fixed`.
  [[nodiscard]] std::vector<int64_t> Numbers(uint32_t field,
                                             bool fixed = false) const {
    std::vector<int64_t> all;
    for (protozero::pbf_reader reader(bytes.data(), bytes.size());
         reader.next(field);) {
      if (reader.wire_type() == pbf_wire_type::varint)
        all.push_back(reader.get_int64());
      else if (reader.wire_type() == pbf_wire_type::fixed64)
        all.push_back(reader.get_sfixed64());
      else if (reader.wire_type() != pbf_wire_type::length_delimited)
        reader.skip();
      else if (fixed)
        Append(all, reader.get_packed_sfixed64());
      else
        Append(all, reader.get_packed_int64());
    }
    return all;
  }
  [[nodiscard]] int64_t Number(uint32_t field) const {
    const std::vector<int64_t> all = Numbers(field);
    return all.empty() ? 0 : all.back();
  }

  std::string_view bytes;
};

class OtlpReader {
 public:
  OtlpReader(Message data, const StackBuilder& stack) : stack_(stack) {
    const Message dictionary = data.One(2);
    profile.strings.clear();
    for (const Message& each : dictionary.All(5))
      profile.strings.emplace_back(each.bytes);
    for (const Message& each : dictionary.All(6)) {
      const Message value = each.One(2);
      attributes_.push_back({Text(each, 1),
                             AddString(profile, value.One(1).bytes),
                             value.Number(3)});
    }
    for (const Message& each : dictionary.All(1)) {
      profile.mappings.push_back({static_cast<uint64_t>(each.Number(1)),
                                  static_cast<uint64_t>(each.Number(2)),
                                  static_cast<uint64_t>(each.Number(3)),
                                  Text(each, 4)});
      for (const pprof::Label& label : Attributes(each, 5)) {
        if (profile.strings[label.key].ends_with("build_id.gnu"))
          profile.mappings.back().build_id = label.text;
      }
    }
    for (const Message& each : dictionary.All(3))
      profile.functions.push_back(
          {Text(each, 1), Text(each, 2), Text(each, 3)});
    for (const Message& each : dictionary.All(2)) {
      pprof::Location& location = profile.locations.emplace_back();
      if (each.Number(1) != 0)
        location.mapping = In(profile.mappings, each.Number(1), "mapping");
      location.address = each.Number(2);
      for (const Message& line : each.All(3))
        location.lines.push_back(
            {In(profile.functions, line.Number(1), "function"),
             line.Number(2)});
    }
    for (const Message& each : dictionary.All(7)) {
      stacks_.emplace_back();
      for (const int64_t index : each.Numbers(1))
        stacks_.back().push_back(In(profile.locations, index, "location"));
    }
    for (const Message& resource : data.All(1)) {
      for (const Message& scope : resource.All(2)) {
        for (const Message& each : scope.All(2)) AddProfile(each);
      }
    }
  }

  pprof::Profile profile;

 private:
  // The samples of other types than the first are in other units.
  void AddProfile(Message message) {
    const pprof::ValueType type = {Text(message.One(1), 1),
                                   Text(message.One(1), 2)};
    if (profile.samples.empty()) profile.sample_types = {type};
    if (profile.sample_types[0] != type) return;
    profile.period = message.Number(6);
    const pprof::StringIndex timestamp = AddString(profile, "timestamp");
    for (const Message& each : message.All(2)) {
      const std::vector<int64_t> values = each.Numbers(4);
      const std::vector<int64_t> times = each.Numbers(5, /*fixed=*/true);
      if ((values.empty() && times.empty()) || !each.All(3).empty())
        stack_.Fail(
            "it is OTLP from before opentelemetry-proto 1.10, whose samples "
            "have other fields; give a later one");
      pprof::Sample sample = {stacks_[In(stacks_, each.Number(1), "stack")],
                              Attributes(each, 2)};
      for (size_t i = 0; i < std::max(values.size(), times.size()); ++i) {
        // A sample is a record, which the limits count as four frames.
        stack_.RequireAtMost(total_ += 4 + sample.locations.size() +
                                       sample.labels.size());
        profile.samples.push_back(sample);
        profile.samples.back().values = {i < values.size() ? values[i] : 1};
        if (i < times.size())
          profile.samples.back().labels.push_back({timestamp, 0, times[i]});
      }
    }
  }

  pprof::Index In(const auto& table, int64_t index, const char* what) const {
    if (index < 0 || index >= std::ssize(table))
      stack_.Fail(
          Format("it is OTLP, but has no {} {}: it is damaged, or from before "
                 "opentelemetry-proto 1.10",
                 what, index));
    return static_cast<pprof::Index>(index);
  }
  [[nodiscard]] pprof::StringIndex Text(Message message, uint32_t field) const {
    return In(profile.strings, message.Number(field), "string");
  }
  [[nodiscard]] std::vector<pprof::Label> Attributes(Message message,
                                                     uint32_t field) const {
    std::vector<pprof::Label> labels;
    for (const int64_t index : message.Numbers(field))
      labels.push_back(attributes_[In(attributes_, index, "attribute")]);
    return labels;
  }

  const StackBuilder& stack_;
  std::vector<pprof::Label> attributes_;
  std::vector<std::vector<pprof::Index>> stacks_;
  uint64_t total_ = 0;
};

}  // namespace

std::optional<pprof::Profile> ConvertOtlp(std::string_view bytes,
                                          const StackBuilder& stack) {
  try {
    // pprof has its strings in field 6, and this has them in its dictionary.
    const Message data = {bytes};
    if (!data.All(6).empty() || data.One(2).All(5).empty()) return std::nullopt;
    if (data.One(2).All(7).empty())
      stack.Fail(
          "it is OTLP from before opentelemetry-proto 1.8; give that of 1.10 "
          "or later");
    return OtlpReader(data, stack).profile;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

}  // namespace plumbline::harness
