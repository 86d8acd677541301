#pragma once

// The one language of values: the host's sizes and pointers, launch shapes, guards and a kernel's indices.

#include "engine/analysis/core/predicates.h"
#include "engine/ir/facts.h"

#include <optional>

namespace cuda_tidy {

/// What was never written. It agrees with anything.
inline constexpr TermId undefined = 0;

enum class TermKind : uint8_t {
  Undefined,
  Constant,  ///< `number`
  Input,     ///< given from outside, such as a parameter; `number` tells one from another
  External,  ///< decided outside by rules that are not known, such as a status
  Unknown,   ///< a value that the analysis lost track of
  Load,      ///< (address): what memory holds; `number` is 0 until it may have changed
  Derived,   ///< (a, b): the function `number` of them, which is not modelled
  Binary,    ///< (a, b) joined by `operation`
  Not,       ///< (a)
  Convert,   ///< (a)
  Select,    ///< (a, b): a if the Predicate `number` holds
  OneOf,     ///< (a, b): a pointer into what either points into, or into others like them
  Object,    ///< the address of a variable or an allocation whose contents `Memory` follows
  Variable,  ///< the address of a kernel's shared or device variable `number`
  Function,  ///< callee `number % 2^32` of routine `number / 2^32`
  Member,    ///< (address): the member named `number`
  Offset,    ///< (address, bytes)
  Builtin,   ///< as OpKind::Builtin; with an `a`, that of a second thread
  Rank,      ///< the thread's number in its block
  Vote,      ///< (condition): whether it holds for any lane of the warp, or with a `number` of 1 for all
  Ticket,    ///< a value of the thread's own, such as the result of an atomic
  Carried,   ///< (first, next): a variable at the start of an iteration of loop `number`
  Final,     ///< (value): what it was when the thread left loop `number`
  Iteration, ///< how often loop `number` has gone round
};

/// What a term rests on, and what it may point into.
enum Trait : Traits {
  HasInput = 1 << 0,
  HasExternal = 1 << 1,
  HasUnknown = 1 << 2,
  /// A sizeof went into it.
  IsByteCount = 1 << 3,
  PointsToObject = 1 << 4,
  PointsToShared = 1 << 5,
  /// It points into what a caller gave, so the numbers there are inputs.
  PointsToInput = 1 << 6,
  /// An Object that has contents before the run starts.
  IsGlobal = 1 << 7,
};
inline constexpr Traits sourceTraits = HasInput | HasExternal | HasUnknown;

struct Term {
  TermKind kind = TermKind::Undefined;
  Operator operation = Operator::Add;
  ScalarType type;
  Traits traits = 0;
  /// For an address, how many members deep it lies. For a Select, how many alternatives it has.
  uint8_t size = 0;
  TermId a = undefined;
  TermId b = undefined;
  int64_t number = 0;

  [[nodiscard]] bool has(Traits any) const { return (traits & any) != 0; }
  [[nodiscard]] bool isStep() const { return kind == TermKind::Member || kind == TermKind::Offset; }
  /// A witness picks its value.
  [[nodiscard]] bool isVariable() const {
    return (isInput() || kind == TermKind::Builtin || kind == TermKind::Iteration) &&
           (traits & sourceTraits) == HasInput;
  }
  [[nodiscard]] bool isInput() const {
    return (kind == TermKind::Input || kind == TermKind::Load) && has(HasInput);
  }
  [[nodiscard]] bool is(Operator binary) const { return kind == TermKind::Binary && operation == binary; }
  [[nodiscard]] bool isInteger() const {
    return type.kind == ScalarType::Signed || type.kind == ScalarType::Unsigned;
  }
};

/// The numbers from `low` to `high`.
struct Range {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;
  [[nodiscard]] bool isExact() const { return low == high; }
};

/// One of the things that a value can be.
struct Alternative {
  TermId value;
  Predicate when;
};

/// Typed expressions. Equal ones share an id, and operands come before their users, except for Carried's
/// `next`.
class Terms {
public:
  [[nodiscard]] Term operator[](TermId id) const { return terms_[id]; }
  [[nodiscard]] TermId size() const { return terms_.size(); }
  [[nodiscard]] std::optional<int64_t> constantOf(TermId id) const {
    return terms_[id].kind == TermKind::Constant ? std::optional(terms_[id].number) : std::nullopt;
  }

  /// Adds the traits that come from the operands.
  TermId make(Term term);
  /// A term that equals no other.
  TermId fresh(TermKind kind, ScalarType type = {});
  TermId unknown(ScalarType type = {}) { return fresh(TermKind::Unknown, type); }
  TermId constant(int64_t value, ScalarType type = indexType, bool isByteCount = false);
  TermId builtin(BuiltinVariable variable, size_t axis);
  TermId binary(Operator operation, TermId left, TermId right, ScalarType type);
  TermId negation(TermId value);
  TermId convert(TermId value, ScalarType type);
  TermId derived(Symbol function, llvm::ArrayRef<TermId> operands, ScalarType type, Traits traits = 0);
  TermId select(Predicate condition, TermId ifTrue, TermId ifFalse);
  /// Stands for both and for others like them. Pointers keep what they point into. Equal identities give
  /// equal terms.
  TermId blend(TermId first, TermId second, ScalarType type, int64_t identity);
  /// Its next value is unknown until `setNext`.
  TermId carried(uint32_t loop, TermId first, ScalarType type);
  void setNext(TermId carried, TermId next) { terms_[carried].b = next; }

  // Addresses. An Offset never lies directly on another.

  TermId member(TermId address, Symbol name);
  TermId offset(TermId address, TermId bytes);
  /// `size` is 0 if it is not known.
  TermId element(TermId address, TermId index, int64_t size);
  /// The pointer that the address is reached from, which names an object.
  [[nodiscard]] TermId rootOf(TermId address) const;
  /// The address without its last offset.
  [[nodiscard]] TermId arrayOf(TermId address) const {
    return terms_[address].kind == TermKind::Offset ? terms_[address].a : address;
  }
  /// The bytes from its root. Members have no known offsets, so `isExact` is cleared if it lies in one.
  TermId bytesFromRoot(TermId address, bool& isExact);
  /// `address`, which lies at or within `from`, as the same place in `to`.
  TermId rebase(TermId address, TermId from, TermId to);
  /// The roots of all that `pointer` may point into, whatever the path.
  [[nodiscard]] llvm::SmallVector<TermId, 2> rootsOf(TermId pointer) const;

  // Conditions, in conditions.cpp.

  Predicate isNonzero(TermId value);
  Predicate isLess(TermId left, TermId right);
  Predicate isEqual(TermId left, TermId right);
  /// The same as `isNonzero`, but as one test with no ties to the others if those would make `known` much
  /// larger.
  Predicate isNonzeroWithin(TermId value, Predicate known);
  /// `value` without the choices that `known` settles.
  TermId given(TermId value, Predicate known, int depth = 0);
  /// What `value` can be where `known` holds.
  llvm::SmallVector<Alternative, 2> alternatives(TermId value, Predicate known);
  /// The bounds that comparisons with constants put on `value` where `known` holds.
  Range testedRange(TermId value, Predicate known);
  /// Whether `value` went into any of the predicate's tests.
  [[nodiscard]] bool mentions(Predicate predicate, TermId value) const;
  /// The inputs, indices and iterations that went into the values, ascending.
  [[nodiscard]] llvm::SmallVector<TermId> variablesIn(llvm::ArrayRef<TermId> values) const;
  [[nodiscard]] llvm::SmallVector<TermId> inputsIn(llvm::ArrayRef<TermId> values) const;
  /// Whether `part` went into `value`.
  [[nodiscard]] bool contains(TermId value, TermId part) const;
  /// The value behind the conversions that cannot change it.
  [[nodiscard]] TermId unwidened(TermId value) const;
  [[nodiscard]] TermId unconverted(TermId value) const {
    while (terms_[value].kind == TermKind::Convert) value = terms_[value].a;
    return value;
  }

  Predicates predicates;

private:
  /// Where the predicate holds, a value lies in the range, or outside it.
  struct Comparison {
    Predicate holds;
    Range range;
    bool isInside;
  };

  TermId append(Term term);
  /// Calls `visit` once with each part of the values, and with its parts if that returns true.
  void forEachPart(llvm::ArrayRef<TermId> values, llvm::function_ref<bool(TermId)> visit) const;
  std::optional<TermId> pointerArithmetic(Operator operation, TermId left, TermId right);
  std::optional<TermId> simplified(Operator operation, TermId left, TermId right, ScalarType type);
  TermId stepInto(TermId address, llvm::function_ref<TermId(TermId)> step);
  Predicate conditionOf(TermId value);
  Predicate compare(TermId comparison);
  Predicate bareTest(TermId value);
  /// The condition of `whole`, which tests `choice` as `test` tests each of its alternatives.
  Predicate distribute(TermId whole, TermId choice, llvm::function_ref<TermId(TermId)> test);
  Predicate relate(TermId test, TermId subject, Range range, bool isInside);

  std::vector<Term> terms_{1};
  llvm::DenseMap<std::tuple<uint64_t, uint64_t, uint64_t>, TermId> unique_;
  llvm::DenseMap<TermId, Predicate> conditions_;
  llvm::DenseMap<TermId, Predicate> bareTests_;
  llvm::DenseMap<TermId, llvm::SmallVector<Comparison, 1>> comparisons_;
};

/// The values that a type can hold. An unsigned 64-bit value is taken to stay below 2^63.
Range rangeOfType(ScalarType type);

} // namespace cuda_tidy
