#include "harness/symbolize/names.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "support/text.h"

namespace plumbline::harness {
namespace {

using Tokens = std::vector<std::string>;

bool IsLetter(char c) {
  return std::isalnum(static_cast<uint8_t>(c)) != 0 || c == '_' || c == '$' ||
         c < 0;
}

bool IsOneOf(std::string_view word,
             std::initializer_list<std::string_view> all) {
  return IsAmong(word, all);
}

std::string_view Take(std::string_view& text, size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}

// Up to the bracket that closes the one at the start.
std::string_view TakeGroup(std::string_view& text) {
  constexpr std::string_view kBrackets = "()<>[]{}";
  const char opening = text[0];
  const char closing = kBrackets[kBrackets.find(opening) + 1];
  size_t size = 0;
  for (int depth = 0; size < text.size() && (size == 0 || depth > 0); ++size) {
    depth += text[size] == opening ? 1 : text[size] == closing ? -1 : 0;
  }
  return Take(text, size);
}

// What follows "operator", if that is a sign.
std::string_view TakeSign(std::string_view& text) {
  static constexpr auto kLongSigns = std::to_array<std::string_view>(
      {"<=>", "<<=", ">>=", "->*", "()", "[]", "->", "<<", ">>", "&&", "||",
       "++", "--", "\"\""});
  // LLVM writes an instance of operator< as "operator<<int>".
  if (text.starts_with("<<") && text.size() > 2 &&
      (IsLetter(text[2]) || text.starts_with("<<(anonymous")))
    return Take(text, 1);
  for (const std::string_view sign : kLongSigns) {
    if (text.starts_with(sign)) return Take(text, sign.size());
  }
  if (text.empty() || !Contains("+-*/%^&|~!=<>,", text.substr(0, 1))) return "";
  return Take(text, text.substr(1, 1) == "=" ? 2 : 1);
}

// Each tool has its own words, and numbers, for things that have no name.
bool TakeUnnamed(std::string_view& text) {
  if (text.starts_with("'lambda") || text.starts_with("'unnamed")) {
    Take(text, 1);
    Take(text, std::min(text.find('\''), text.size()) + 1);
    if (text.starts_with('<')) TakeGroup(text);
    if (text.starts_with('(')) TakeGroup(text);
    return true;
  }
  if ((text.starts_with('{') && !text.starts_with("{impl#")) ||
      text.starts_with("<lambda(") || text.starts_with("<unnamed") ||
      text.starts_with("(lambda at ") || text.starts_with("(unnamed ")) {
    TakeGroup(text);
    return true;
  }
  return false;
}

std::string TakeWordOfName(std::string_view& text) {
  std::string word(
      Take(text, std::ranges::find_if_not(text, IsLetter) - text.begin()));
  if (word == "operator") return word.append(TakeSign(text));
  // An ABI tag, or the hash of a Rust crate.
  while (text.starts_with("[abi:") ||
         (text.starts_with('[') && text.find(']') > 8 &&
          text.find(']') == text.find_first_not_of("0123456789abcdef", 1)))
    TakeGroup(text);
  if (word.starts_with("$_") &&
      std::isdigit(static_cast<uint8_t>(word.back())) != 0)
    return "{}";
  // "3ul" is "3".
  if (std::isdigit(static_cast<uint8_t>(word[0])) != 0)
    word.erase(word.find_last_not_of("uUlL") + 1);
  return word;
}

// "long unsigned int" and "unsigned long" give the same token.
void JoinIntegerWords(Tokens& tokens, const std::string& word) {
  const auto is_sized = [](std::string_view each) {
    return IsOneOf(each, {"long", "short", "unsigned", "signed"});
  };
  std::vector<std::string_view> words;
  if (!tokens.empty() && tokens.back().size() < 32)
    words = Split(tokens.back(), " ");
  if (std::ranges::none_of(words, is_sized) ||
      !(is_sized(word) ||
        IsOneOf(word, {"int", "char", "double", "__int128"}))) {
    tokens.push_back(word);
  } else if (word != "int") {
    words.emplace_back(word);
    std::ranges::sort(words);
    tokens.back() = Join(words, " ");
  }
}

Tokens Tokenize(std::string_view text) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  Tokens tokens;
  while (!text.empty()) {
    if (text.starts_with(kAnonymous)) {
      tokens.emplace_back("$anonymous");
      Take(text, kAnonymous.size());
    } else if (TakeUnnamed(text)) {
      tokens.emplace_back("{}");
    } else if (text.starts_with('{')) {
      tokens.emplace_back(TakeGroup(text));
    } else if (IsLetter(text[0])) {
      // Tools put `const` before a type or after it.
      const std::string word = TakeWordOfName(text);
      if (!IsOneOf(word, {"const", "volatile", "noexcept"}))
        JoinIntegerWords(tokens, word);
    } else {
      const std::string_view sign =
          Take(text, text.starts_with("::") || text.starts_with("->") ? 2 : 1);
      if (sign != " ") tokens.emplace_back(sign);
    }
  }
  return tokens;
}

// The tokens before the bracket that closes `tokens[i]`, where it leaves `i`.
std::string Inside(const Tokens& tokens, size_t& i) {
  const std::string& opening = tokens[i];
  const char* closing = opening == "(" ? ")" : ">";
  std::string text;
  for (int depth = 1; ++i < tokens.size();) {
    depth += tokens[i] == opening ? 1 : tokens[i] == closing ? -1 : 0;
    if (depth == 0) break;
    text.append(tokens[i]).append(" ");
  }
  return text;
}

}  // namespace

std::vector<NamePart> ParseQualifiedName(std::string_view name) {
  const Tokens tokens = Tokenize(name);
  std::vector<NamePart> parts;
  bool follows_scope = false;
  bool is_within_type = false;
  for (size_t i = 0; i < tokens.size() && !(is_within_type && tokens[i] == ")");
       ++i) {
    const std::string& token = tokens[i];
    const std::string next = i + 1 < tokens.size() ? tokens[i + 1] : "";
    const bool continues = std::exchange(follows_scope, token == "::");
    if (token == "<") {
      // Rust has "<T as Trait>::f", "m::<impl T>::f" and "f::<T>".
      if (parts.empty() || (continues && next == "impl")) parts.emplace_back();
      parts.back().arguments = Inside(tokens, i);
    } else if (token == "(") {
      // The name of a function that returns a function is within its type.
      is_within_type |= next == "*" || next == "&";
      if (!parts.empty() && next != "*" && next != "&")
        parts.back().parameters = Inside(tokens, i);
    } else if (token == "~") {
      parts.push_back({token});
      if (next != "(") ++i;  // The class's name, again.
    } else if (IsLetter(token[0]) || token[0] == '{') {
      if (!continues) parts.clear();  // That was the return type.
      parts.push_back({token});
      if (token != "operator") continue;
      std::string& type = parts.back().arguments.emplace();
      while (i + 1 < tokens.size() && tokens[i + 1] != "(")
        type.append(tokens[++i]).append(" ");
    } else if (!IsOneOf(token, {"::", "*", "&"})) {
      parts.push_back({token});
    }
  }
  return parts;
}

}  // namespace plumbline::harness
