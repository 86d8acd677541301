#pragma once

#include "engine/analysis/device/predicates.h"
#include "engine/ir/facts.h"

#include <optional>

namespace cuda_tidy::device {

enum class TermKind : uint8_t {
  Unknown,  ///< anything; `number` tells one from another
  Constant, ///< `number`
  Builtin,  ///< as OpKind::Builtin
  Rank,     ///< the thread's number in its block
  Input,    ///< a value that the block's threads share, such as a kernel's argument
  Ticket,   ///< a value of the thread's own, such as the result of an atomic
  Load,     ///< (address): `number` changes when the memory may have
  Derived,  ///< (a, b): the function `number` of them, which is not modelled
  Binary,   ///< (a, b) joined by `operation`
  Not,      ///< (a)
  Convert,  ///< (a)
  Select,   ///< (a, b): a if the Predicate `number` holds
  Carried,  ///< (first, next): a variable at the start of an iteration of loop `number`
  Final,    ///< (value): what it was when the thread left loop `number`
  Private,  ///< the address of the thread's own object `number`
  Shared,   ///< the address of shared variable `number`
  Member,   ///< (address): the member named `number`
  Element,  ///< (address, index): `number` is the element's size
};

/// How a value is spread over the threads of a block.
enum class Spread : uint8_t { Uniform, Varying, Unknown };

/// What a value rests on. The sets are hashed into 64 bits.
struct Dependence {
  Spread spread = Spread::Uniform;
  /// It differs with the data in memory.
  bool hasData = false;
  uint64_t inputs = 0;
  uint64_t loops = 0;

  Dependence& operator|=(const Dependence& other);
  bool operator==(const Dependence&) const = default;
};

constexpr uint64_t bitOf(uint64_t index) { return uint64_t{1} << (index % 64); }

struct Term {
  TermKind kind = TermKind::Unknown;
  Operator operation = Operator::Add;
  ScalarType type;
  bool pointsToPrivate = false;
  bool pointsToShared = false;
  /// 0 for no operand.
  TermId a = 0;
  TermId b = 0;
  int64_t number = 0;
};

/// The values of one kernel, as expressions in the thread's index and the kernel's inputs. Equal expressions
/// share an id.
class Terms {
public:
  [[nodiscard]] Term operator[](TermId id) const { return terms_[id]; }
  [[nodiscard]] size_t size() const { return terms_.size(); }
  [[nodiscard]] std::optional<int64_t> constantOf(TermId id) const;

  TermId make(Term term);
  /// A term that equals no other.
  TermId fresh(TermKind kind, ScalarType type = {});
  TermId unknown() { return fresh(TermKind::Unknown); }
  TermId constant(int64_t value, ScalarType type = indexType);
  TermId builtin(BuiltinVariable variable, int axis);
  TermId binary(Operator operation, TermId left, TermId right, ScalarType type);
  TermId convert(TermId value, ScalarType type);
  TermId derived(Symbol function, llvm::ArrayRef<TermId> operands, ScalarType type);
  TermId select(Predicate condition, TermId ifTrue, TermId ifFalse);
  TermId member(TermId address, Symbol name);
  TermId element(TermId address, TermId index, int64_t size);
  /// Its next value is unknown until `setNext`.
  TermId carried(uint32_t loop, TermId first);
  void setNext(TermId carried, TermId next) { terms_[carried].b = next; }

  /// The condition that `value` is not zero.
  Predicate isNonzero(TermId value, int depth = 0);
  /// `value` without the choices that `known` settles.
  TermId given(TermId value, Predicate known, int depth = 0);

  Predicates predicates;

private:
  TermId append(Term term);

  std::vector<Term> terms_{1};
  llvm::DenseMap<std::tuple<uint64_t, uint64_t, uint32_t>, TermId> unique_;
};

} // namespace cuda_tidy::device
