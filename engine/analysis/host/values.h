#pragma once

#include "engine/ir/program.h"
#include "engine/models/api.h"

#include <deque>
#include <optional>

namespace cuda_tidy::memory {

/// Values are interned, so equal ids mean equal values.
using ValueId = uint32_t;
using ObjectId = uint32_t;
using PathId = uint32_t;

/// What was never written. It agrees with anything.
inline constexpr ValueId undefined = 0;
inline constexpr PathId rootPath = 0;
inline constexpr int32_t anyIndex = -1;
/// Where a container holds the pointer to its elements.
inline constexpr Symbol storageMember = symbolOf("#storage");

struct Value {
  enum Kind : uint8_t {
    Undefined,
    Constant, ///< `number`
    Opaque,   ///< something unknown, told apart by its id
    Part,     ///< what the unknown value `a` holds at step `b`
    Scaled,   ///< `number` times `a`
    Term,     ///< `a` and `b` joined by `operation`
    Not,      ///< of `a`
    Pointer,  ///< into object `a`, at path `b` and byte offset `c`; `number` is a container's size in bytes
    Function, ///< callee `b` of routine `a`
    Choice,   ///< `b` if `a` holds, else `c`
    Range,    ///< from constant `a` to constant `b`
    Mark,     ///< entry `number` of the interpreter's marks
  };
  Kind kind = Undefined;
  Operator operation = Operator::Add;
  /// A sizeof went into it.
  bool isByteCount = false;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  int64_t number = 0;
  bool operator==(const Value&) const = default;
};

/// One step into an object: a member, and an index among its neighbours.
struct Path {
  PathId parent = none;
  Symbol member = 0;
  int32_t index = 0;
};

struct Place {
  ObjectId object = 0;
  PathId path = rootPath;
};

/// An allocation, a variable, or whatever an unknown pointer points to.
struct Object {
  Space space = Space::Unknown;
  Family family = Family::Unknown;
  /// The op that allocates it, or that first names the variable.
  Site origin;
  /// A variable's name, in the unit of `origin`.
  Span name;
  ValueId bytes = undefined;
  /// Its contents before any write.
  ValueId initial = undefined;
  /// If there are any, it stands for one of these, and nothing is certain about its lifetime.
  std::vector<ObjectId> members;
  /// Its address is not null.
  bool exists = true;
  bool isGlobal = false;
  bool isArray = false;
  /// Its space comes from what the whole program stores in a global or a member, not from this path.
  bool isInferred = false;
  /// On some path explored so far.
  bool wasWritten = true;
  bool wasFreed = false;
  bool wasLastWrittenByKernel = false;
};

/// `factor * symbol + constant`
struct Linear {
  int64_t factor = 0;
  ValueId symbol = undefined;
  int64_t constant = 0;
  bool operator==(const Linear&) const = default;
};

/// The values, paths and objects of one run of the interpreter.
class Values {
public:
  Values();

  const Value& operator[](ValueId value) const { return values_[value]; }
  ValueId intern(const Value& value);
  ValueId constant(int64_t number, bool isByteCount = false);
  ValueId opaque();
  ValueId binary(Operator operation, ValueId left, ValueId right, ScalarType operands);
  ValueId negation(ValueId value);
  ValueId choice(ValueId condition, ValueId whenTrue, ValueId whenFalse);
  /// What `whole` holds at the last step of `path`.
  ValueId part(ValueId whole, PathId path);
  [[nodiscard]] std::optional<int64_t> constantOf(ValueId value) const {
    return values_[value].kind == Value::Constant ? std::optional(values_[value].number) : std::nullopt;
  }
  [[nodiscard]] std::optional<Linear> linear(ValueId value) const;
  [[nodiscard]] bool isByteCount(ValueId value) const;

  const Path& path(PathId id) const { return paths_[id]; }
  PathId child(PathId parent, Symbol member, int32_t index = 0);
  [[nodiscard]] bool isWild(PathId id) const;
  [[nodiscard]] bool mayAlias(PathId first, PathId second) const;
  /// The ancestor of `path`, or itself, that may be `prefix`; else `none`.
  [[nodiscard]] PathId ancestorLike(PathId path, PathId prefix) const;
  /// `path` with its ancestor `from` replaced by `to`.
  PathId rerooted(PathId path, PathId from, PathId to);

  Object& object(ObjectId id) { return objects_[id]; }
  [[nodiscard]] ObjectId objectCount() const { return objects_.size(); }
  ObjectId addObject(Object object);
  /// The address of a variable.
  ValueId addressOf(ObjectId object);
  /// A pointer to the first element of an allocation.
  ValueId pointerTo(ObjectId object);
  /// The object that an unknown pointer points to. The flag is set the first time.
  std::pair<ObjectId, bool> pointee(ValueId unknown);
  [[nodiscard]] bool hasPointee(ValueId unknown) const { return pointees_.contains(unknown); }
  ValueId member(ValueId address, Symbol name);
  ValueId element(ValueId address, ValueId index, int64_t size);
  /// `value` as a Pointer, if it is one or may be.
  std::optional<Value> asPointer(ValueId value);

  /// Something that stands for both. Pointers into the same space keep that space.
  ValueId merge(ValueId first, ValueId second);
  /// A pointer that stands for many like this one; an opaque value for anything else.
  ValueId blur(ValueId value) { return blend({value}); }
  /// Calls `visit` with every object that `value` may point into.
  void forEachObject(ValueId value, llvm::function_ref<void(ObjectId)> visit);

private:
  struct KeyInfo {
    static Value getEmptyKey() { return {.a = 1}; }
    static Value getTombstoneKey() { return {.a = 2}; }
    static unsigned getHashValue(const Value& value);
    static bool isEqual(const Value& a, const Value& b) { return a == b; }
  };

  ValueId scaled(int64_t factor, ValueId value, bool isByteCount);
  std::optional<ValueId> pointerArithmetic(Operator operation, ValueId left, ValueId right);
  ValueId overChoice(ValueId value, llvm::function_ref<ValueId(ValueId)> apply);
  ValueId blend(llvm::ArrayRef<ValueId> values);
  [[nodiscard]] int depthOf(ValueId value) const;

  std::deque<Value> values_;
  llvm::DenseMap<Value, ValueId, KeyInfo> ids_;
  std::vector<Path> paths_;
  llvm::DenseMap<std::tuple<PathId, Symbol, int32_t>, PathId> pathIds_;
  std::deque<Object> objects_;
  llvm::DenseMap<ValueId, ObjectId> pointees_;
};

} // namespace cuda_tidy::memory
