#include "harness/symbolize/names.h"

#include <algorithm>

// Without this, libiberty declares a basename() that clashes with the C
// library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace plumbline::harness {
namespace {

std::string DemangleAs(const std::string& symbol, int style) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      cplus_demangle(symbol.c_str(), style | DMGL_PARAMS | DMGL_ANSI),
      std::free);
  return plain ? plain.get() : symbol;
}

std::string WithoutTypeArguments(std::string_view name) {
  std::string rest;
  int depth = 0;
  for (const char c : name) {
    if (c == '[') ++depth;
    if (depth == 0) rest += c;
    if (c == ']' && depth > 0) --depth;
  }
  return rest;
}

// Go's linker writes "·" as "." in some places, and symbol tables add ".abi0".
std::string PlainGoName(std::string_view name) {
  if (name.ends_with(".abi0")) name.remove_suffix(5);
  return ReplaceAll(name, "·", ".");
}

bool IsSameGoName(std::string_view name, std::string_view theirs) {
  // Some releases print every instance of a generic function as "F[...]".
  return Contains(name, "[...]")
             ? WithoutTypeArguments(name) == WithoutTypeArguments(theirs)
             : PlainGoName(name) == PlainGoName(theirs);
}

// A clone is "f.cold", "f() [clone .cold]" or "f() (.cold)". Rust's mangling
// has ".." for "::".
std::string WithoutSuffix(std::string_view name) {
  name = name.substr(0, name.find(" [clone ."));
  if (const size_t found = name.rfind(" (.");
      found != std::string_view::npos && name.substr(found + 3, 1) != ".")
    name = name.substr(0, found);
  const size_t last_part = name.find_last_of(":)>$") + 1;
  return std::string(name.substr(0, name.find('.', last_part)));
}

// Takes it off a name that has one.
std::string TakeRustHash(std::string& name) {
  constexpr size_t kSize = 19;  // "::h" and 16 digits.
  if (name.size() < kSize) return "";
  std::string hash = name.substr(name.size() - kSize);
  if (!hash.starts_with("::h") || !FromHex(hash.substr(3))) return "";
  name.resize(name.size() - kSize);
  return hash;
}

// Takes each "@line:column" out of a name. Any other "@" leaves a trace in the
// result too, unless it starts the default version of a symbol.
std::string TakePlaces(std::string& name) {
  constexpr const char* kDigits = "0123456789";
  std::string places;
  for (size_t at = name.find('@'); at < name.find("@@"); at = name.find('@')) {
    size_t end = name.find_first_not_of(kDigits, at + 1);
    if (end < name.size()) end = name.find_first_not_of(kDigits, end + 1);
    places += name.substr(at, end - at);
    name.erase(at, end - at);
  }
  return places;
}

struct Spelling {
  explicit Spelling(const std::string& name, int style = DMGL_AUTO) {
    // "f@@V1" is a version of f, but "f@plt" is other code.
    const std::string symbol =
        name.ends_with("@plt") ? name : name.substr(0, name.find('@'));
    std::string as_cpp = WithoutSuffix(DemangleAs(symbol, DMGL_GNU_V3));
    hash = TakeRustHash(as_cpp);
    text = DemangleAs(symbol, style);
    was_mangled = text != symbol;
    text = WithoutSuffix(text);
    TakeRustHash(text);
    parts = ParseQualifiedName(text);
  }

  bool was_mangled;
  std::string text;
  std::string hash;
  std::vector<NamePart> parts;
};

// Tools agree on how to write plain types, but not
// on casts, expressions or characters. Around a lambda or a local class, they
// do not even agree on what the other arguments are.
Match CompareLists(const std::optional<std::string>& a,
                   const std::optional<std::string>& b, Match if_only_a) {
  if (!a || a == b) return Match::kYes;
  if (!b) return if_only_a;
  const size_t same = std::ranges::mismatch(*a, *b).in1 - a->begin();
  const auto is_plain = [&](std::string_view list) {
    return list.find_first_of("('") >= list.find(',', same) &&
           !Contains(list, "{") && !Contains(list, "auto ") &&
           !Contains(list, ") :: ");
  };
  return is_plain(*a) && is_plain(*b) ? Match::kNo : Match::kUnsure;
}

// `a` may leave out arguments and parameters. `if_only_a` is for those that
// `b` lacks.
Match CompareParts(std::span<const NamePart> a, std::span<const NamePart> b,
                   Match if_only_a) {
  Match match = a.size() == b.size() && !a.empty() ? Match::kYes : Match::kNo;
  for (size_t i = 0; i < a.size() && match != Match::kNo; ++i) {
    match =
        std::min({match, a[i].word == b[i].word ? Match::kYes : Match::kNo,
                  CompareLists(a[i].arguments, b[i].arguments, if_only_a),
                  CompareLists(a[i].parameters, b[i].parameters, if_only_a)});
  }
  return match;
}

}  // namespace

std::string Demangle(const std::string& symbol) {
  return DemangleAs(symbol, DMGL_AUTO);
}

std::string SourceSymbol(std::string_view symbol) {
  return WithoutSuffix(symbol.substr(0, symbol.find('@')));
}

bool NameOneFunction(const std::vector<std::string>& symbols) {
  return std::ranges::all_of(symbols, [&](const auto& each) {
    return each == symbols[0] ||
           Demangle(SourceSymbol(each)) == Demangle(SourceSymbol(symbols[0]));
  });
}

Match CompareName(const std::string& name, const SourceFrame& frame) {
  if (name == frame.name || name == frame.linkage_name ||
      name == frame.symbol()) {
    return Match::kYes;
  }
  if (frame.is_go)
    return IsSameGoName(name, frame.name) ? Match::kYes : Match::kNo;
  std::string plain = name;
  std::string symbol = frame.symbol();
  if (const std::string places = TakePlaces(plain);
      !places.empty() && places != TakePlaces(symbol))
    return Match::kNo;
  const Spelling given(plain);
  const Spelling declared(frame.name);
  if (given.parts.empty() || declared.parts.empty()) return Match::kNo;
  const bool is_linked = !frame.linkage_name.empty();

  Match match = Match::kNo;
  if (is_linked) {
    // The second is how a C++ demangler shows Rust, and spells out
    // std::ostream.
    for (const int style : {DMGL_AUTO, DMGL_GNU_V3 | DMGL_VERBOSE}) {
      Spelling linked(frame.linkage_name, style);
      if (!given.hash.empty() && !linked.hash.empty() &&
          given.hash != linked.hash)
        return Match::kNo;
      if (given.was_mangled && linked.was_mangled)
        return given.text == linked.text ? Match::kYes : Match::kNo;
      match =
          std::max(match, CompareParts(given.parts, linked.parts, Match::kNo));
      // An inherited constructor has its base's name, or by LLVM its own
      // class's.
      if (linked.parts.size() > 1 && (Contains(frame.linkage_name, "CI1") ||
                                      Contains(frame.linkage_name, "CI2"))) {
        linked.parts.back().word = linked.parts.end()[-2].word;
        match = std::max(match,
                         CompareParts(given.parts, linked.parts, Match::kNo));
      }
    }
  }
  // DWARF's name has no parameters, so it cannot tell overloads apart.
  match =
      std::max(match, CompareParts(given.parts, declared.parts,
                                   is_linked ? Match::kNo : Match::kUnsure));
  if (match != Match::kNo) return match;

  const Match last =
      CompareParts(std::span(given.parts).last(1),
                   std::span(declared.parts).last(1), Match::kUnsure);
  // With no linkage name, tools print DWARF's name without its scopes.
  if (given.parts.size() == 1 && !given.parts[0].parameters &&
      !given.was_mangled) {
    return is_linked ? std::min(last, Match::kUnsure) : last;
  }
  return frame.lacks_scopes ? std::min(last, Match::kUnsure) : Match::kNo;
}

}  // namespace plumbline::harness
