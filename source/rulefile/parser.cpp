#include "rulefile/parser.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

#include "grammar/families.h"
#include "ir/traits.h"
#include "rules/rule.h"
#include "support/nearest.h"

namespace spvfold::rulefile {
namespace {

using rules::Pattern;
using rules::Term;

constexpr double kRulesVersion = 1;
constexpr size_t kMaxNameBytes = 64;
// Each doubles the forms that the matcher tries.
constexpr size_t kMaxForms = 256;
// A literal is kept as a double, which holds every whole number up to this.
constexpr uint64_t kMaxWhole = uint64_t{1} << 53;

std::optional<double> ValueOf(std::string_view text) {
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  // The suffixes of GLSL.
  if (text.find_last_of(hex ? "uU" : "uUfF") == text.size() - 1 && !text.empty())
    text.remove_suffix(1);
  uint64_t whole = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), whole, hex ? 16 : 10);
  if (end == text.data() + text.size() || hex) {
    if (end != text.data() + text.size() || error != std::errc() || whole > kMaxWhole)
      return std::nullopt;
    return sign * static_cast<double>(whole);
  }
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  return stream >> value && stream.eof() ? std::optional(sign * value) : std::nullopt;
}

std::string Suggestion(const Token& token, const std::vector<std::string>& known) {
  // Whatever its case.
  const auto lower = [](std::string text) {
    for (char& c : text) c = std::tolower(c, std::locale::classic());
    return text;
  };
  std::vector<std::string> lowered;
  std::ranges::transform(known, std::back_inserter(lowered), lower);
  const auto nearest = std::ranges::find(
      lowered, NearestName(lower(std::string(token.text.substr(0, kMaxNameBytes))), lowered));
  return nearest == lowered.end() ? ""
                                  : "; did you mean `" + known[nearest - lowered.begin()] + "`?";
}

bool TakesIndices(Op op) {
  return op == Op::OpCompositeExtract || op == Op::OpCompositeInsert || op == Op::OpVectorShuffle;
}

// Keeps the first mistake, after which every token is the end.
class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text), token_(lexer_.Next()) {
    for (const Op op : rules::PureInstructions()) ops_.emplace(NameInFile(op), op);
  }

  std::optional<Mistake> Run(std::vector<ParsedRule>& parsed) {
    if (Accept("version")) {
      const Token version = token_;
      if (Number() != kRulesVersion)
        Fail(version, "version " + version.Quoted() + " needs a newer spirv-fold");
    }
    while (token_.kind != Token::Kind::kEnd) {
      if (token_.text != "rule") {
        const std::vector<std::string> words = {"rule", "needs", "within", "width"};
        Fail(token_,
             (parsed.empty() ? "expected `rule`, not "
                             : "expected `needs`, `within`, `width` or the next `rule`, not ") +
                 token_.Quoted() +
                 (token_.kind == Token::Kind::kWord && !parsed.empty() ? Suggestion(token_, words)
                                                                       : ""));
      } else if (parsed.size() == kMaxFileRules) {
        Fail(token_, "there may be at most " + std::to_string(kMaxFileRules) + " rules");
      } else {
        Rule(parsed.emplace_back());
      }
    }
    return mistake_;
  }

 private:
  void Fail(const Token& at, std::string cause) {
    if (!mistake_) mistake_ = {at.place, rule_ != nullptr ? rule_->name : "", std::move(cause)};
    token_ = {};
  }

  Token Take(bool name = false) {
    const Token taken = std::exchange(token_, mistake_ ? Token() : lexer_.Next(name));
    // With a space wherever the notation has one.
    if (!taken.text.empty()) {
      const bool tight = text_.empty() || text_.ends_with('(') || text_.ends_with("..") ||
                         taken.text == ".." || taken.text.find_first_of("(),") == 0;
      text_.append(tight ? "" : " ").append(taken.text);
    }
    return taken;
  }

  bool Accept(std::string_view text) {
    if (token_.text != text) return false;
    Take();
    return true;
  }

  void Expect(std::string_view text) {
    if (!Accept(text)) Fail(token_, "expected `" + std::string(text) + "`, not " + token_.Quoted());
  }

  double Number() {
    const Token token = Take();
    const std::optional<double> value =
        token.kind == Token::Kind::kNumber ? ValueOf(token.text) : std::nullopt;
    if (!value) {
      Fail(token, "expected a number, not " + token.Quoted() +
                      (token.kind == Token::Kind::kNumber
                           ? "; whole numbers go up to 2^53, and may be negative"
                           : ""));
    }
    return value.value_or(0);
  }

  void Rule(ParsedRule& parsed) {
    rules::FileRule& rule = *parsed.rule;
    rule_ = nullptr;
    Take(/*name=*/true);
    const Token name = Take();
    parsed.place = name.place;
    if (name.kind != Token::Kind::kWord || name.text.size() > kMaxNameBytes || name.text[0] == '-')
      return Fail(name,
                  "expected a name of up to 64 letters, digits and hyphens, not " + name.Quoted());
    rule_ = &rule;
    rule.statement.name = rule.name = name.text;
    Expect(":");
    text_.clear();
    const Token root = token_;
    Side(rule.statement.pattern, parsed.pattern, /*matches=*/true);
    const Term& top = rule.statement.pattern.terms[0];
    if ((top.kind != Term::Kind::kInstruction && top.kind != Term::Kind::kChosen) ||
        top.variable != 0)
      Fail(root, "a pattern starts with an instruction, not " + root.Quoted());
    if (rules::CountForms(rule.statement.pattern) > kMaxForms)
      Fail(root, "its commutative instructions and choices give more than " +
                     std::to_string(kMaxForms) + " forms");
    Expect("=>");
    Side(rule.statement.replacement, parsed.replacement, /*matches=*/false);
    while (Clause()) {
    }
    rule.statement.summary = rule.summary = text_;
    Accept(";");
  }

  bool Clause() {
    if (token_.text == "needs") {
      // A list of rules gives them apart.
      const std::string text = text_;
      Take();
      Needs();
      text_ = text;
    } else if (Accept("width")) {
      Widths();
    } else if (token_.text == "within" && !rule_->within) {
      Take();
      Within();
    } else {
      return false;
    }
    return true;
  }

  void Needs() {
    const std::vector<std::string> names(std::begin(rules::kPermissionNames),
                                         std::end(rules::kPermissionNames));
    do {
      const Token word = Take();
      const auto found = std::ranges::find(names, word.text);
      if (found == names.end())
        return Fail(word, "unknown permission " + word.Quoted() + Suggestion(word, names));
      rule_->statement.needs |= 1 << (found - names.begin());
    } while (Accept(",") || (token_.kind == Token::Kind::kWord && token_.text[0] <= 'Z'));
  }

  void Widths() {
    rule_->scalars = 0;
    do {
      const Token token = token_;
      const double width = Number();
      if (width != 8 && width != 16 && width != 32 && width != 64)
        return Fail(token, "a width is 8, 16, 32 or 64, not " + token.Quoted());
      for (const eval::Kind kind : {eval::Kind::kInt, eval::Kind::kFloat})
        rule_->scalars |= rules::ScalarBit({kind, static_cast<uint8_t>(width)});
    } while (Accept(",") || token_.kind == Token::Kind::kNumber);
  }

  void Within() {
    const Token error = token_;
    rule_->within = Number();
    if (*rule_->within <= 0) Fail(error, "the error must be above 0");
    for (Expect("for"); !mistake_;) {
      const Token name = Take();
      std::optional<rules::FileRule::Range>& range = rule_->ranges[Known(name)];
      if (range) Fail(name, name.Quoted() + " has a range already");
      Expect("in");
      const Token low = token_;
      range = rules::FileRule::Range{Number()};
      Expect("..");
      range->high = Number();
      if (range->low > range->high) Fail(low, "the range must go upward");
      const bool comma = Accept(",");
      if (!Accept("for") && !comma) break;
    }
  }

  // A variable of the pattern.
  uint8_t Known(const Token& name) {
    const std::vector<std::string> known(rule_->variables.begin() + 1, rule_->variables.end());
    const auto found = std::ranges::find(known, name.text);
    if (found != known.end()) return found - known.begin() + 1;
    Fail(name, "the pattern has no variable " + name.Quoted() + Suggestion(name, known));
    return 0;
  }

  uint8_t Declare(const Token& name) {
    std::vector<std::string>& names = rule_->variables;
    if (name.kind != Token::Kind::kWord || name.text[0] < 'a') {
      Fail(name, "expected a variable, in lower case, not " + name.Quoted());
    } else if (std::ranges::count(names, name.text) == 0 &&
               names.size() < rules::Variable::kCount) {
      names.emplace_back(name.text);
    } else if (std::ranges::count(names, name.text) == 0) {
      Fail(name,
           "a rule may have at most " + std::to_string(rules::Variable::kCount - 1) + " variables");
    }
    return Known(name);
  }

  void Side(Pattern& pattern, std::vector<Place>& places, bool matches) {
    side_ = &pattern;
    places_ = &places;
    matches_ = matches;
    Expression(0, 0);
  }

  void Expression(uint8_t parent, uint8_t operand) {
    if (side_->size == rules::kMaxPatternTerms)
      return Fail(token_, "a side may have at most " + std::to_string(rules::kMaxPatternTerms) +
                              " instructions, variables and numbers");
    if (Accept("Named")) return Named(parent, operand);
    const uint8_t index = side_->size++;
    Term& term = side_->terms[index] = {.parent = parent, .operand = operand};
    places_->push_back(token_.place);
    if (token_.kind == Token::Kind::kNumber) {
      term.kind = Term::Kind::kNumber;
      term.number = Number();
      return;
    }
    const Token word = Take();
    if (word.kind != Token::Kind::kWord || word.text == "rule") {
      Fail(word, "expected an instruction, a variable or a number, not " + word.Quoted());
    } else if (word.text == "kTrue" || word.text == "kFalse" || word.text == "true" ||
               word.text == "false") {
      term.kind = Term::Kind::kTruth;
      term.number = word.text.ends_with("rue") ? 1 : 0;
    } else if (word.text == "Exactly") {
      term.kind = Term::Kind::kExactNumber;
      Expect("(");
      term.number = Number();
      Expect(")");
    } else if (token_.text == "(" || word.text[0] < 'a') {
      Call(word, index);
    } else {
      term.variable = matches_ ? Declare(word) : Known(word);
      if (word.text == "c" || word.text == "d" || word.text == "e")
        term.kind = Term::Kind::kConstant;
    }
  }

  void Named(uint8_t parent, uint8_t operand) {
    Expect("(");
    const Token name = Take();
    const size_t known = rule_->variables.size();
    const uint8_t variable = matches_ ? Declare(name) : 0;
    if (rule_->variables.size() == known)
      return Fail(name, "`Named` gives a part of the pattern a new name");
    Expect(",");
    const uint8_t index = side_->size;
    Expression(parent, operand);
    const std::span<const Term> inner = std::span(side_->terms).first(side_->size).subspan(index);
    if (inner.empty() || inner[0].arity == 0 || inner[0].variable != 0 ||
        std::ranges::count(inner, variable, &Term::variable) != 0)
      return Fail(name, "`Named` takes an instruction that does not use the name");
    side_->terms[index].variable = variable;
    Expect(")");
  }

  Op Instruction(const Token& word) {
    std::string_view name = word.text;
    for (const std::string_view prefix : {"Op", "Glsl"}) {
      if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    const auto found = ops_.find(name);
    if (found == ops_.end()) {
      std::vector<std::string> known = {"AnyOf", "Same", "Named", "Exactly", "Splat", "Each"};
      for (const auto& [other, op] : ops_) known.emplace_back(other);
      Fail(word, word.Quoted() + " is no pure instruction" + Suggestion({.text = name}, known));
      return Op::OpFNegate;
    }
    if (!matches_ && (grammar::kIntegerDots.Has(found->second) || found->second == Op::OpFmaKHR))
      Fail(word, word.Quoted() + " needs a capability, so it may stand only in a pattern");
    return found->second;
  }

  void Choices(const Token& word) {
    rules::Opcodes& choices = rule_->statement.pattern.choices;
    if (!matches_ || choices[0] != Op::OpNop)
      return Fail(word, "a rule has one `AnyOf`, in its pattern; `Same` repeats it");
    Expect("(");
    size_t count = 0;
    do {
      const Token name = Take();
      choices[count] = Instruction(name);
      if (TakesIndices(choices[count]) || grammar::kIntegerDots.Has(choices[count]) ||
          choices[count] == Op::OpFmaKHR)
        Fail(name, name.Quoted() + " cannot be one of several");
    } while (++count < choices.size() && Accept(","));
    Expect(")");
  }

  void Call(const Token& word, uint8_t index) {
    Term& term = side_->terms[index];
    term.kind = Term::Kind::kInstruction;
    if (word.text == "Splat" || word.text == "Each") {
      term.kind = word.text == "Splat" ? Term::Kind::kSplat : Term::Kind::kEach;
    } else if (word.text == "AnyOf" || word.text == "Same") {
      term.kind = Term::Kind::kChosen;
      if (word.text == "AnyOf") Choices(word);
      if (rule_->statement.pattern.choices[0] == Op::OpNop)
        Fail(word, "`Same` needs an `AnyOf` before it");
    } else if (word.text == "Is") {
      Expect("(");
      term.op = Instruction(Take());
      Expect(")");
    } else {
      term.op = Instruction(word);
    }
    Expect("(");
    const Op op = term.kind == Term::Kind::kChosen ? rule_->statement.pattern.choices[0] : term.op;
    const std::span<const rules::Signature> signatures = rules::SignaturesOf(op);
    const size_t least = signatures.empty() ? 1 : signatures[0].shapes.size() - 1;
    do {
      if (TakesIndices(op) && term.arity == least) {
        Index(term);
      } else {
        Expression(index, term.arity++);
      }
    } while (Accept(","));
    Expect(")");
    const size_t most = op == Op::OpCompositeConstruct ? 4 : least;
    if (term.arity < least || term.arity > most || (TakesIndices(op) && term.Indices().empty())) {
      Fail(word,
           word.Quoted() + " takes " + std::to_string(least) + (most != least ? " to 4" : "") +
               (most == 1 ? " operand" : " operands") +
               (TakesIndices(op) ? " and then indices" : ", not " + std::to_string(term.arity)));
    }
  }

  void Index(Term& term) {
    const Token token = token_;
    const double index = Number();
    if (index < 0 || index > 7 || index != std::floor(index) || term.Indices().size() == 4)
      return Fail(token, "there are up to four indices, from 0 to 7, so not " + token.Quoted());
    term.AddIndex(static_cast<uint32_t>(index));
  }

  Lexer lexer_;
  Token token_;
  std::optional<Mistake> mistake_;
  std::map<std::string_view, Op> ops_;

  rules::FileRule* rule_ = nullptr;
  std::string text_;  // Of the rule so far.
  Pattern* side_ = nullptr;
  std::vector<Place>* places_ = nullptr;
  bool matches_ = false;  // The side is the pattern.
};

}  // namespace

std::string_view NameInFile(Op op) {
  const std::string_view name = grammar::Info(op).name;
  return name.substr(name.starts_with("Op") ? 2 : 0);
}

std::optional<Mistake> Parse(std::string_view text, std::vector<ParsedRule>& parsed) {
  if (text.size() > kMaxFileBytes) return Mistake{.cause = "a rules file may have at most 1 MB"};
  if (text.empty()) return Mistake{.cause = "the file is empty"};
  return Parser(text).Run(parsed);
}

}  // namespace spvfold::rulefile
