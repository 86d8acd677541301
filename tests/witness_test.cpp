// --gtest_random_seed=N tries other conditions.

#include "engine/analysis/core/witness.h"

#include <gtest/gtest.h>

#include <random>

namespace cuda_tidy {
namespace {

using enum Operator;

constexpr ScalarType intType{ScalarType::Signed, 32};

class Witnesses : public testing::Test {
protected:
  TermId apply(Operator operation, TermId left, int64_t right) {
    return terms.binary(operation, left, terms.constant(right, intType), intType);
  }
  Predicate above(TermId value, int64_t bound) { return terms.isLess(terms.constant(bound), value); }
  Predicate negation(Predicate predicate) { return terms.predicates.negation(predicate); }

  Terms terms;
  const TermId n = terms.fresh(TermKind::Input, intType);
};

TEST_F(Witnesses, TheLeastValuePastALimitIsFound) {
  const TermId blocks = apply(Divide, apply(Add, n, 31), 32);
  EXPECT_EQ(findWitness(terms, {.conditions = {above(blocks, 65535)}})->values.at(n), (65535 * 32) + 1);
  const Predicate isMultiple = negation(terms.isNonzero(apply(Remainder, n, 64)));
  EXPECT_EQ(findWitness(terms, {.conditions = {above(blocks, 65535), isMultiple}})->values.at(n), 65536 * 32);
  EXPECT_FALSE(findWitness(terms, {.conditions = {above(blocks, 65535), negation(above(n, 2'000'000))}}));
}

TEST_F(Witnesses, NothingUnknownHelps) {
  const Predicate isLarge = above(n, 1024);
  EXPECT_TRUE(findWitness(
      terms, {.conditions = {isLarge, terms.isNonzero(terms.fresh(TermKind::External, boolType))}}));
  EXPECT_FALSE(findWitness(terms, {.conditions = {isLarge, terms.isNonzero(terms.unknown(boolType))}}));
  EXPECT_FALSE(findWitness(
      terms, {.conditions = {isLarge, terms.isLess(n, terms.fresh(TermKind::External, intType))}}));
}

TEST_F(Witnesses, NoneRestsOnASignedOverflow) {
  EXPECT_FALSE(findWitness(terms, {.conditions = {negation(above(apply(Multiply, n, 4), 0))}}));
}

/// An expression, and a function that computes it without any term.
struct Expression {
  TermId term;
  std::function<int64_t(llvm::ArrayRef<int64_t>)> compute;
};

class RandomExpressions {
public:
  RandomExpressions(Terms& terms, unsigned seed) : terms_(terms), random_(seed) {
    for (TermId& input : inputs) input = terms.fresh(TermKind::Input, indexType);
  }

  Expression number(int depth) {
    const size_t input = random_() % inputs.size();
    if (depth == 0) return {inputs[input], [=](llvm::ArrayRef<int64_t> values) { return values[input]; }};
    const Expression left = number(depth - 1);
    const Operator operation = std::array{Add, Subtract, Multiply, Divide, Remainder, Minimum}[random_() % 6];
    const Expression right =
        operation == Divide || operation == Remainder || random_() % 2 == 0 ? constant() : number(0);
    return {terms_.binary(operation, left.term, right.term, indexType), [=](llvm::ArrayRef<int64_t> values) {
              const int64_t a = left.compute(values);
              const int64_t b = right.compute(values);
              if (operation == Divide || operation == Remainder) return operation == Divide ? a / b : a % b;
              if (operation == Multiply || operation == Minimum)
                return operation == Multiply ? a * b : std::min(a, b);
              return operation == Add ? a + b : a - b;
            }};
  }

  Expression condition(int depth) {
    if (depth > 0) {
      const std::array parts{condition(depth - 1), condition(0), condition(0)};
      return {terms_.select(terms_.isNonzero(parts[0].term), parts[1].term, parts[2].term),
              [=](llvm::ArrayRef<int64_t> values) {
                return parts[parts[0].compute(values) != 0 ? 1 : 2].compute(values);
              }};
    }
    const Expression left = number(static_cast<int>(random_() % 3));
    const Expression right = random_() % 3 == 0 ? number(1) : constant();
    const bool isLess = random_() % 4 != 0;
    const bool isNegated = random_() % 2 == 0;
    const TermId test = terms_.binary(isLess ? Less : NotEqual, left.term, right.term, boolType);
    return {isNegated ? terms_.negation(test) : test, [=](llvm::ArrayRef<int64_t> values) -> int64_t {
              const bool holds = isLess ? left.compute(values) < right.compute(values)
                                        : left.compute(values) != right.compute(values);
              return holds != isNegated ? 1 : 0;
            }};
  }

  std::array<TermId, 3> inputs{};

private:
  Expression constant() {
    const int64_t value = std::array{1, 2, 3, 7, 32, 256, 1024, 65535}[random_() % 8];
    return {terms_.constant(value), [=](llvm::ArrayRef<int64_t>) { return value; }};
  }

  Terms& terms_;
  std::mt19937 random_;
};

TEST(RandomConditions, EveryWitnessMeetsThem) {
  constexpr unsigned rounds = 1500;
  unsigned found = 0;
  for (unsigned round = 0; round < rounds; ++round) {
    Terms terms;
    RandomExpressions make(terms, (GTEST_FLAG_GET(random_seed) * rounds) + round);
    const std::array conditions{make.condition(0), make.condition(1), make.condition(2)};
    Question question{.wanted = {make.inputs.begin(), make.inputs.end()}};
    for (const Expression& condition : conditions)
      question.conditions.push_back(terms.isNonzero(condition.term));
    const std::optional<Witness> witness = findWitness(terms, question);
    if (!witness) continue;
    ++found;
    std::vector<int64_t> values;
    for (const TermId input : make.inputs) values.push_back(witness->values.at(input));
    for (const auto [condition, predicate] : llvm::zip(conditions, question.conditions)) {
      EXPECT_NE(condition.compute(values), 0) << "round " << round;
      EXPECT_TRUE(witness->meets(terms, predicate)) << "round " << round;
    }
  }
  EXPECT_GT(found, rounds / 2);
}

} // namespace
} // namespace cuda_tidy
