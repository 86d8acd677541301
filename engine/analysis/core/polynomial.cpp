#include "engine/analysis/core/polynomial.h"

#include <llvm/ADT/Hashing.h>

#include <numeric>

namespace cuda_tidy {
namespace {

constexpr int mostVisits = 96;
constexpr size_t mostProducts = 32;
/// Larger numbers are no sizes, and could overflow.
constexpr int64_t largest = int64_t{1} << 48;

class Expander {
public:
  explicit Expander(const Terms& terms) : terms_(terms) {}

  Polynomial expand(TermId value) {
    const Term term = terms_[value];
    Polynomial result;
    isValid &= value != undefined && ++visits_ <= mostVisits;
    if (!isValid) return result;
    if (term.kind == TermKind::Convert) return expand(term.a);
    const Operator operation = term.kind == TermKind::Binary ? term.operation : Operator::NotEqual;
    const int64_t shift = operation == Operator::ShiftLeft ? terms_.constantOf(term.b).value_or(-1) : -1;
    if (term.kind == TermKind::Constant) {
      add(result, {}, term.number, 1);
    } else if (operation == Operator::Add || operation == Operator::Subtract) {
      result = expand(term.a);
      for (const auto& [factors, times] : expand(term.b))
        add(result, factors, times, operation == Operator::Add ? 1 : -1);
    } else if (operation == Operator::Multiply || (shift >= 0 && shift < 32)) {
      const Polynomial right = shift >= 0 ? Polynomial{{{}, int64_t{1} << shift}} : expand(term.b);
      for (const auto& [first, firstTimes] : expand(term.a)) {
        for (const auto& [second, secondTimes] : right) {
          Polynomial::key_type factors;
          std::ranges::merge(first, second, std::back_inserter(factors));
          add(result, factors, firstTimes, secondTimes);
        }
      }
    } else {
      result[{value}] = 1;
    }
    return result;
  }

  bool isValid = true;

private:
  void add(Polynomial& sum, const Polynomial::key_type& factors, int64_t first, int64_t second) {
    int64_t product = 0;
    isValid &= llvm::MulOverflow(first, second, product) == 0 && product <= largest && product >= -largest &&
               sum.size() < mostProducts;
    if (isValid && (sum[factors] += product) == 0) sum.erase(factors);
  }

  const Terms& terms_;
  int visits_ = 0;
};

} // namespace

std::optional<Polynomial> polynomialOf(const Terms& terms, TermId value) {
  Expander expander(terms);
  Polynomial result = expander.expand(value);
  return expander.isValid ? std::optional(std::move(result)) : std::nullopt;
}

std::optional<Linear> linearOf(const Terms& terms, TermId value) {
  std::optional<Polynomial> polynomial = polynomialOf(terms, value);
  if (!polynomial) return std::nullopt;
  Linear result;
  if (const auto constant = polynomial->extract(Polynomial::key_type())) result.constant = constant.mapped();
  for (const auto& [factors, times] : *polynomial) result.factor = std::gcd(result.factor, times);
  if (!polynomial->empty() && polynomial->begin()->second < 0) result.factor = -result.factor;
  for (const auto& [factors, times] : *polynomial)
    result.symbol =
        llvm::hash_combine(result.symbol, llvm::hash_combine_range(factors), times / result.factor);
  return result;
}

} // namespace cuda_tidy
