#include "engine/analysis/core/memory.h"
#include "engine/analysis/core/polynomial.h"
#include "engine/analysis/core/ranges.h"
#include "engine/analysis/core/rewriter.h"
#include "engine/analysis/core/summaries.h"
#include "engine/analysis/core/term_printer.h"

#include <gtest/gtest.h>

namespace cuda_tidy {
namespace {

using enum Operator;
using enum Predicate;

constexpr ScalarType intType{ScalarType::Signed, 32};

class Core : public testing::Test {
protected:
  TermId number(int64_t value) { return terms.constant(value, intType); }
  TermId apply(Operator operation, TermId left, TermId right) {
    return terms.binary(operation, left, right, intType);
  }
  Predicate below(TermId value, int64_t bound) {
    return terms.isNonzero(terms.binary(Less, value, number(bound), boolType));
  }
  Predicate equals(TermId value, int64_t other) {
    return predicates.negation(terms.isNonzero(terms.binary(NotEqual, value, number(other), boolType)));
  }
  TermId object() { return terms.fresh(TermKind::Object, pointerType); }

  Terms terms;
  Predicates& predicates = terms.predicates;
  Memory memory{terms};
  const TermId n = terms.fresh(TermKind::Input, intType);
  const TermId m = terms.fresh(TermKind::Input, intType);
};

TEST_F(Core, EqualExpressionsShareATerm) {
  EXPECT_EQ(apply(Add, number(1), n), apply(Subtract, apply(Add, n, number(3)), number(2)));
  EXPECT_NE(apply(Add, n, m), terms.binary(Add, n, m, indexType));
}

TEST_F(Core, ConstantsWrapAsTheirTypeDoes) {
  EXPECT_EQ(terms.constantOf(terms.convert(number(-1), unsignedType)), UINT32_MAX);
  EXPECT_EQ(terms.constantOf(terms.convert(terms.constant(int64_t{1} << 32), intType)), 0);
  EXPECT_EQ(terms[apply(Divide, number(1), number(0))].kind, TermKind::Unknown);
}

TEST_F(Core, ComparisonsOfOneValueCannotContradictEachOther) {
  EXPECT_TRUE(predicates.implies(below(n, 5), below(n, 9)));
  EXPECT_FALSE(predicates.implies(below(n, 9), below(n, 5)));
  EXPECT_FALSE(predicates.overlap(equals(n, 1), equals(n, 2)));
  EXPECT_TRUE(predicates.implies(equals(n, 2), terms.isNonzero(terms.convert(n, indexType))));
  EXPECT_TRUE(predicates.overlap(equals(n, 1), equals(m, 2)));
  // A negative number is a large unsigned one.
  EXPECT_FALSE(predicates.implies(below(n, 5), terms.isLess(terms.convert(n, unsignedType), number(5))));
}

TEST_F(Core, ATestOfAChoiceIsATestOfItsCondition) {
  const Predicate flag = terms.isNonzero(m);
  const TermId kind = terms.select(flag, number(1), number(2));
  EXPECT_EQ(equals(kind, 1), flag);
  EXPECT_EQ(equals(kind, 3), Never);
  EXPECT_EQ(terms.given(kind, predicates.negation(flag)), number(2));
}

TEST_F(Core, RangesFollowThePath) {
  const Predicate path = predicates.without(below(n, 100), below(n, 10));
  const Range range = rangeOf(terms, apply(Divide, apply(Add, n, number(3)), number(4)), path);
  EXPECT_EQ(std::pair(range.low, range.high), (std::pair<int64_t, int64_t>(3, 25)));
  EXPECT_EQ(rangeOf(terms, apply(Minimum, m, number(1024)), Always).high, 1024);
}

TEST_F(Core, ProductsAreEqualInAnyOrder) {
  const auto first = linearOf(terms, apply(Multiply, apply(Multiply, n, number(4)), m));
  EXPECT_EQ(first, linearOf(terms, apply(ShiftLeft, apply(Multiply, m, n), number(2))));
  EXPECT_EQ(first->factor, 4);
  EXPECT_NE(first, linearOf(terms, apply(Multiply, apply(Multiply, n, number(4)), n)));
}

TEST_F(Core, SubstitutionFolds) {
  const TermId value = terms.select(below(n, 5), apply(Multiply, n, number(2)), m);
  EXPECT_EQ(substitution(terms, n, number(3)).term(value), number(6));
  EXPECT_EQ(TermPrinter(terms, [&](TermId id) { return id == n ? "n" : ""; }).print(below(n, 5)), "(n < 5)");
}

TEST_F(Core, MemoryKeepsAValueForEachPathAndEachTime) {
  const TermId cell = terms.member(object(), symbolOf("count"));
  const Predicate flag = terms.isNonzero(m);
  memory.store(cell, number(1), Always);
  const Memory::Time before = memory.now();
  memory.store(cell, number(2), flag);
  EXPECT_EQ(memory.load(cell, intType, flag), number(2));
  EXPECT_EQ(memory.load(cell, intType, predicates.negation(flag)), number(1));
  EXPECT_EQ(memory.loadAt(before, cell, intType, flag), number(1));
}

TEST_F(Core, ACopyKeepsWhatItsSourceHeldThen) {
  const TermId source = object();
  const TermId copy = object();
  const TermId buffer = object();
  const auto dataOf = [&](TermId owner) { return terms.member(owner, symbolOf("data")); };
  memory.store(dataOf(source), buffer, Always);
  memory.copy(copy, source, Always);
  memory.fill(source, terms.constant(0), Always);
  EXPECT_EQ(memory.load(dataOf(copy), pointerType, Always), buffer);
  EXPECT_EQ(terms.constantOf(memory.load(dataOf(source), pointerType, Always)), 0);
  EXPECT_TRUE(llvm::is_contained(memory.everHeldBy(buffer), copy));
}

TEST_F(Core, AnElementIsKnownUntilAnotherIndexMayHitIt) {
  const TermId array = object();
  memory.store(terms.element(array, n, 4), number(7), Always);
  EXPECT_EQ(memory.load(terms.element(array, n, 4), intType, Always), number(7));
  memory.store(terms.element(array, m, 4), number(8), Always);
  EXPECT_TRUE(terms[memory.load(terms.element(array, n, 4), intType, Always)].has(HasUnknown));
}

TEST_F(Core, ALoopChangesOnlyWhatItReadsBeforeItWrites) {
  const TermId counter = object();
  const TermId scratch = object();
  for (const TermId cell : {counter, scratch}) memory.store(cell, number(0), Always);
  const Memory::Watch watch = memory.beginWatch();
  memory.store(scratch, number(1), Always);
  memory.store(counter,
               apply(Add, memory.load(counter, intType, Always), memory.load(scratch, intType, Always)),
               Always);
  const auto changes = memory.endWatch(watch, Always);
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_EQ(changes.front().address, counter);
}

TEST(Summaries, ACycleGetsTheSameValuesFromEveryEntry) {
  // 0 -> 1 -> 2 -> 0, 1 -> 3, and 4 -> 2. A value is the set of all that can be reached.
  const std::vector<std::vector<int>> edges{{1}, {2, 3}, {0}, {}, {2}};
  for (int first = 0; first < 5; ++first) {
    Summaries<int, unsigned> reached([&](int node) {
      unsigned set = 1U << node;
      for (const int next : edges[node]) set |= reached.of(next);
      return set;
    });
    reached.of(first);
    EXPECT_EQ((std::array{reached.of(0), reached.of(1), reached.of(2), reached.of(3), reached.of(4)}),
              (std::array{15U, 15U, 15U, 8U, 31U}));
  }
}

TEST(Summaries, AValueThatKeepsGrowingIsCutOff) {
  Summaries<int, int> depth([&](int node) { return depth.of(1 - node) + 1; });
  EXPECT_EQ(depth.of(0), 16);
}

} // namespace
} // namespace cuda_tidy
