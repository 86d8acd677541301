#include "engine/analysis/device/index_forms.h"

#include "engine/analysis/core/polynomial.h"

namespace cuda_tidy::device {
namespace {

TermId termOf(Terms& terms, const Polynomial& polynomial) {
  TermId sum = terms.constant(0);
  for (const auto& [factors, times] : polynomial) {
    TermId product = terms.constant(times);
    for (const TermId factor : factors)
      product = terms.binary(Operator::Multiply, terms.convert(factor, indexType), product, indexType);
    sum = terms.binary(Operator::Add, product, sum, indexType);
  }
  return sum;
}

} // namespace

bool areEqual(const Terms& terms, TermId first, TermId second) {
  const std::optional<Polynomial> polynomial = polynomialOf(terms, first);
  return polynomial && polynomial == polynomialOf(terms, second);
}

TermId roundedUpFrom(Terms& terms, TermId grid, TermId block) {
  Term quotient = terms[terms.unconverted(grid)];
  const bool addsOne = quotient.is(Operator::Add) && terms.constantOf(quotient.b) == 1;
  if (addsOne) quotient = terms[terms.unconverted(quotient.a)];
  if (!quotient.is(Operator::Divide) || !areEqual(terms, quotient.b, block)) return undefined;
  TermId count =
      terms.binary(Operator::Add, terms.convert(quotient.a, indexType), terms.constant(1), indexType);
  if (!addsOne) count = terms.binary(Operator::Subtract, count, terms.convert(block, indexType), indexType);
  const std::optional<Polynomial> polynomial = polynomialOf(terms, count);
  const bool isCount = polynomial && !polynomial->empty() && llvm::all_of(*polynomial, [](const auto& each) {
                         return each.second > 0 && !each.first.empty();
                       });
  return isCount ? termOf(terms, *polynomial) : undefined;
}

TermId strideIn(Terms& terms, TermId value, TermId variable) {
  const std::optional<Polynomial> polynomial = polynomialOf(terms, value);
  if (!polynomial) return undefined;
  Polynomial stride;
  for (auto [factors, times] :
       std::vector<std::pair<Polynomial::key_type, int64_t>>(polynomial->begin(), polynomial->end())) {
    auto* own = llvm::find(factors, variable);
    const bool hasIt = own != factors.end();
    if (hasIt) factors.erase(own);
    if (llvm::any_of(factors, [&](TermId factor) { return terms.contains(factor, variable); }))
      return undefined;
    if (hasIt) stride[factors] = times;
  }
  return termOf(terms, stride);
}

} // namespace cuda_tidy::device
