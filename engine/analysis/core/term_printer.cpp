#include "engine/analysis/core/term_printer.h"

#include "engine/ir/printer.h"
#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

constexpr int deepestPart = 10;

} // namespace

std::string TermPrinter::print(TermId value, int depth) const {
  if (std::string name = nameOf_ ? nameOf_(value) : ""; !name.empty()) return name;
  const Term term = terms_[value];
  if (depth > deepestPart && term.a != undefined) return "...";
  const auto part = [&](TermId operand) { return print(operand, depth + 1); };
  switch (term.kind) {
  case TermKind::Undefined: return "undefined";
  case TermKind::Constant: return std::to_string(term.number);
  case TermKind::Input: return text("input{0}", value);
  case TermKind::External: return text("external{0}", value);
  case TermKind::Unknown: return text("unknown{0}", value);
  case TermKind::Load: return "*" + part(term.a);
  case TermKind::Derived: return text("{0}{1}(..)", term.has(HasUnknown) ? "unknown" : "derived", value);
  case TermKind::Binary:
    return text("({0} {1} {2})", part(term.a), operatorName(term.operation), part(term.b));
  case TermKind::Not: return "!" + part(term.a);
  case TermKind::Convert: return text("{0}({1})", typeName(term.type), print(term.a, depth));
  case TermKind::Select:
    return text("({0} ? {1} : {2})", print(Predicate(term.number), depth + 2), print(term.a, depth + 2),
                print(term.b, depth + 2));
  case TermKind::OneOf: return text("one-of({0}, {1})", part(term.a), part(term.b));
  case TermKind::Object: return text("object{0}", value);
  case TermKind::Variable: return text("variable{0}", term.number);
  case TermKind::Function: return "function";
  case TermKind::Member:
    return static_cast<Symbol>(term.number) == elementsMember
               ? part(term.a)
               : text("{0}.m{1:x-}", part(term.a), term.number & 0xfff);
  case TermKind::Offset: return text("({0} + {1})", part(term.a), part(term.b));
  case TermKind::Builtin: return builtinName(term.number);
  case TermKind::Rank: return "rank";
  case TermKind::Vote: return text("{0}({1})", term.number == 0 ? "any" : "all", part(term.a));
  case TermKind::Ticket: return text("ticket{0}", value);
  case TermKind::Carried: return text("loop{0}({1})", term.number, part(term.a));
  case TermKind::Final: return text("after-loop{0}({1})", term.number, part(term.a));
  case TermKind::Iteration: return text("iteration{0}", term.number);
  }
  return {};
}

std::string TermPrinter::print(Predicate predicate, int depth) const {
  if (Predicates::isConstant(predicate)) return predicate == Predicate::Always ? "always" : "never";
  if (depth > deepestPart) return "...";
  const Predicates::Node node = terms_.predicates[predicate];
  const std::string test = print(node.test, depth);
  const auto with = [&](const char* sign, Predicate rest, int cost) {
    return rest == Predicate::Always ? sign + test
                                     : text("{0}{1} && {2}", sign, test, print(rest, depth + cost));
  };
  if (node.ifFalse == Predicate::Never) return with("", node.ifTrue, 0);
  if (node.ifTrue == Predicate::Never) return with("!", node.ifFalse, 0);
  return text("({0} || {1})", with("", node.ifTrue, 3), with("!", node.ifFalse, 3));
}

} // namespace cuda_tidy
