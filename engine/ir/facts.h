#pragma once

// What the analyses know of a translation unit. Facts hold no pointers and no Clang types, so they can be
// cached and joined across units.

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace cuda_tidy {

/// A hashed name that means the same in every unit.
using Symbol = uint64_t;
/// The index of an op in its function, which also names the op's result.
using OpId = uint32_t;
using BlockId = uint32_t;
inline constexpr uint32_t none = UINT32_MAX;

/// FNV-1a, so that well-known names can be hashed at compile time.
constexpr Symbol symbolOf(std::string_view name) {
  Symbol hash = 0xcbf29ce484222325;
  for (const char letter : name) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
  return hash;
}

/// The identifier by which source text names a function, given its qualified name.
Symbol wordFor(llvm::StringRef function);

/// Members that the lowering invents.
inline constexpr Symbol elementsMember = symbolOf("#elements"); ///< an array's elements
inline constexpr Symbol sizeMember = symbolOf("#size");         ///< a container's element count
inline constexpr Symbol shapeMember = symbolOf("#shape");       ///< stands for all the sizes of a tensor
inline constexpr Symbol callMember = symbolOf("#call");         ///< a closure's function

/// The bytes [begin, end) of `Unit::files[file]`.
struct Span {
  uint32_t file = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
  explicit operator bool() const { return end != 0; }
  auto operator<=>(const Span&) const = default;
  [[nodiscard]] bool contains(Span other) const {
    return file == other.file && begin <= other.begin && other.end <= end;
  }
  [[nodiscard]] bool overlaps(Span other) const {
    return file == other.file && begin < other.end && other.begin < end;
  }
};

enum class Space : uint8_t {
  Unknown,
  Pageable,
  Pinned,
  Managed,
  Device,
  /// A __device__ or __constant__ variable. The address that the host sees is no device pointer.
  DeviceVariable,
  Shared,
  DynamicShared,
};

/// A scalar variable whose address is not taken is a value in SSA form. Other variables live in memory, and
/// objects of class or array type are always handled by address.
enum class OpKind : uint8_t {
  Parameter,   ///< what `variables[number]` holds on entry; the first ops of a function are these, in order
  Assign,      ///< (value): it becomes that of the named `variables[number]`
  Phi,         ///< (a value for each predecessor of the block): that of `variables[number]`
  Undefined,   ///< the value of a variable that was not set
  Unknown,     ///< a value that is not modelled, computed from the operands
  Constant,    ///< `number`
  Text,        ///< the address of a literal of `number` bytes
  Local,       ///< the address of `variables[number]`
  Global,      ///< the address of `Unit::globals[number]`
  Function,    ///< the address of `Unit::callees[number]`
  Builtin,     ///< `number` is 3 * BuiltinVariable + axis
  Member,      ///< (address): the address of `Unit::members[number]` in it
  Element,     ///< (address, index): `number` is the element's size
  Storage,     ///< (container, element size): the address of its elements, which are in Space `number`
  New,         ///< (bytes): fresh pageable memory
  Delete,      ///< (address)
  Load,        ///< (address): `number` is the size
  Store,       ///< (address, value): `number` is the size
  CopyObject,  ///< (destination, source): `number` is the size, or 0
  Zero,        ///< (address): fills the object with zeros
  Forget,      ///< (address): the object now has unknown contents
  Release,     ///< (value): other code takes over what it points to, and if `number` is 0 may change it
  EndLifetime, ///< (address): a variable goes out of scope
  Binary,      ///< (left, right) joined by `operation`; `number` holds their kinds of status, a byte each
  Not,         ///< (value)
  Convert,     ///< (value) as an integer of another width or sign
  Discard,     ///< (value): cast to void or assigned to std::ignore
  Call,        ///< (function, [this,] arguments..., [result address]): `number` indexes `calls`
  Launch,      ///< (kernel, grid, block, shared bytes, stream, arguments...): `number` indexes `calls`
  Opaque,      ///< code that was left out, and may do anything
  Jump,
  Branch, ///< (condition): to the first successor if it is not zero
  Return, ///< ([value])
  Abort,  ///< control goes no further: a throw, or a call that does not return
};

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  Minimum,
  Maximum,
  Less,
  NotEqual,
};

enum class BuiltinVariable : uint8_t { ThreadIdx, BlockIdx, BlockDim, GridDim };

/// The number of the Builtin op for a thread's rank in its block.
inline constexpr int64_t threadRank = 12;

struct ScalarType {
  enum Kind : uint8_t { Other, Signed, Unsigned, Pointer, Status };
  Kind kind = Other;
  /// 1 for bool.
  uint8_t bits = 0;
  bool operator==(const ScalarType&) const = default;
};

inline constexpr ScalarType pointerType{ScalarType::Pointer, 64};
inline constexpr ScalarType sizeType{ScalarType::Unsigned, 64};
inline constexpr ScalarType indexType{ScalarType::Signed, 64};
inline constexpr ScalarType unsignedType{ScalarType::Unsigned, 32};
inline constexpr ScalarType boolType{ScalarType::Unsigned, 1};

struct Op {
  OpKind kind = OpKind::Unknown;
  Operator operation = Operator::Add;
  /// Of the result; for a Store, of the value stored.
  ScalarType type;
  /// A Constant that a sizeof went into.
  bool isByteCount = false;
  /// What a CopyObject's type is aligned to, or 0.
  uint8_t alignment = 0;
  uint16_t operandCount = 0;
  uint32_t firstOperand = 0;
  Span span;
  int64_t number = 0;
};

/// Positions among a Launch's arguments, which are its operands after the kernel.
enum LaunchArgument : uint8_t {
  GridArgument,
  BlockArgument,
  SharedArgument,
  StreamArgument,
  FirstKernelArgument
};

struct Argument {
  Span span;
  /// The size of what it points to before conversion to void*; 0 if unknown.
  uint32_t pointeeSize = 0;
  /// The bare name of the class that it is or points to; 0 for other types.
  Symbol className = 0;
  /// The callee may write through it.
  bool isWritable = false;
  /// It is the address of an object passed by value.
  bool isObject = false;
  /// The call leaves it to the default.
  bool isDefault = false;
  /// It reads `sizeof p`, where the pointer p is another argument of the call.
  bool isSizeOfPointer = false;
};

struct CallSite {
  /// Indexes `Function::arguments`, which has an entry for each operand after the first.
  uint32_t firstArgument = 0;
  /// Where the call is written, if that is in a macro's definition. The op's span is then the macro's use.
  Span spelling;
  /// For a virtual or indirect call: what `Function::signature` its possible targets have.
  Symbol signature = 0;
  /// The kind of status that it returns (engine/models/statuses.h), or 0.
  uint8_t status = 0;
  /// The call is a whole statement.
  bool isStatement = false;
  /// That statement is the body of an if, else or loop, without braces.
  bool isBareBody = false;
};

struct Block {
  OpId begin = 0;
  /// One past the terminator.
  OpId end = 0;
  /// Blocks are in source order, so an edge that does not lead forward closes a loop.
  std::array<BlockId, 2> successors{none, none};

  /// It starts a catch clause.
  bool isHandler = false;
  /// Its branch is an assert.
  bool isAssertion = false;
};

struct Variable {
  /// Empty for a temporary.
  Span name;
  /// 0 if unknown.
  int64_t bytes = 0;
  ScalarType type;
  /// Its address is used for more than loading and storing it whole, or code that was left out may use it.
  bool isInMemory = false;
  bool isArray = false;
  bool isStream = false;
};

enum class Side : uint8_t { Host, HostAndDevice, Device, Kernel };

struct Function {
  /// Qualified, without template arguments.
  std::string name;
  /// Nonzero if other units can call it without holding a copy.
  Symbol symbol = 0;
  /// For a kernel: tells a template's instances apart, in the same way in every unit and view.
  Symbol instance = 0;
  /// Matches the virtual or indirect calls that can reach it.
  Symbol signature = 0;
  /// Where its name is written. Copies in other units and a template's instances share it.
  Span span;
  /// The whole definition.
  Span extent;
  Side side = Side::Host;
  /// The first variables are the parameters: [this,] those declared, [the address for an object result].
  uint32_t parameterCount = 0;
  ScalarType result;
  /// The kind of status that it is declared to return, or 0.
  uint8_t resultStatus = 0;
  bool isMethod = false;
  bool isVirtual = false;
  bool cannotThrow = false;
  bool hasCLinkage = false;
  /// It is marked __attribute__((destructor)).
  bool runsAtExit = false;
  /// Part of it did not compile.
  bool hasLostCode = false;
  /// A template that the unit never instantiates. What depends on its parameters is only approximate.
  bool isPattern = false;
  /// A second copy of a pattern, without the statements that depend on its parameters. The rest is exact.
  bool isCommonPart = false;

  std::vector<Variable> variables;
  std::vector<Block> blocks;
  std::vector<Op> ops;
  std::vector<OpId> operands;
  std::vector<CallSite> calls;
  std::vector<Argument> arguments;

  [[nodiscard]] llvm::ArrayRef<OpId> operandsOf(const Op& op) const {
    return llvm::ArrayRef(operands).slice(op.firstOperand, op.operandCount);
  }
  [[nodiscard]] const Op& operand(const Op& op, size_t index) const { return ops[operandsOf(op)[index]]; }
  [[nodiscard]] const Op& terminator(BlockId block) const { return ops[blocks[block].end - 1]; }
  [[nodiscard]] const CallSite& callOf(const Op& op) const { return calls[op.number]; }
  [[nodiscard]] llvm::ArrayRef<Argument> argumentsOf(const Op& op) const {
    return llvm::ArrayRef(arguments).slice(callOf(op).firstArgument, op.operandCount - 1);
  }
  [[nodiscard]] BlockId blockOf(OpId op) const;
  /// The op behind any integer conversions.
  [[nodiscard]] const Op& unconverted(const Op& op) const;
  [[nodiscard]] bool runsOnHost() const { return side == Side::Host || side == Side::HostAndDevice; }
  [[nodiscard]] bool isMain() const { return name == "main"; }
};

/// The kinds of type that a model's roles are checked against. A reference has the capital of its type's
/// letter.
enum TypeLetter : char {
  IntegerLetter = 'i',
  /// Unsigned and of 64 bits, so it can be a size or a CUdeviceptr.
  SizeLetter = 'u',
  PointerLetter = 'p',
  /// A pointer to a pointer or to a CUdeviceptr.
  SlotLetter = 's',
  ObjectLetter = 'o',
  OtherLetter = 'x',
};

/// A function as a unit refers to it.
struct Callee {
  /// Qualified, without template arguments.
  std::string name;
  /// A letter for the result and one for each declared parameter; see `TypeLetter`.
  std::string typeLetters;
  /// Finds the definition in another unit.
  Symbol symbol = 0;
  Symbol signature = 0;
  /// Indexes `Unit::functions` if it is defined here.
  uint32_t definition = none;
  /// The first argument of __launch_bounds__, or 0.
  uint32_t launchBound = 0;
  /// Those of __cluster_dims__ and of __block_size__, or zeros.
  std::array<uint32_t, 3> clusterSize{};
  std::array<uint32_t, 3> blockSize{};
  /// It is declared in a system, toolkit or third-party header.
  bool isLibrary = false;
  bool isMethod = false;
  bool isKernel = false;
  /// It returns a pointer, an object or a status.
  bool returnsState = false;
  /// Its body is in this unit but was left out, or the call depends on a template parameter.
  bool isElided = false;
};

struct Global {
  /// Nonzero if other units can name it.
  Symbol symbol = 0;
  /// Its identifier.
  Symbol word = 0;
  Span name;
  int64_t bytes = 0;
  Space space = Space::Pageable;
  bool isArray = false;
  /// This unit holds its one definition.
  bool isDefinition = false;
};

struct Member {
  /// The bare name. The members of a union share one.
  Symbol name = 0;
  /// Identifies a member of one of the project's classes; otherwise 0.
  Symbol identity = 0;
  bool isPublic = true;
};

/// A macro or function that reacts to one kind of status, and so can serve in a fix.
struct Checker {
  enum class Form : uint8_t {
    Wrapper,   ///< NAME(status)
    LastError, ///< NAME()
    Message,   ///< NAME("text"), which also fetches the last error
  };
  enum class Reaction : uint8_t {
    Stops,     ///< a failure exits or throws
    Returns,   ///< a failure returns from the function that uses it
    Reports,   ///< the program goes on
    Delegates, ///< a function that is not defined in the unit gets the status
    Unknown,   ///< it needs a label or a variable of the function that uses it
  };
  struct Use {
    uint32_t function = 0;
    OpId op = 0;
  };

  std::string name;
  uint8_t status = 0;
  Form form = Form::Wrapper;
  Reaction reaction = Reaction::Stops;
  bool isMacro = false;
  bool mayThrow = false;
  /// Some failures end the program or throw, even if others are only reported.
  bool mayStop = false;
  /// The `Function::symbol` that it delegates to.
  Symbol delegate = 0;
  Span definition;
  /// The parts of the project's files in which it, and all that it needs, is declared.
  std::vector<Span> scopes;
  /// The functions whose result type or namespace does not suit it.
  std::vector<uint32_t> misfits;
  /// The variables that it declares, which would capture those in its argument.
  std::vector<std::string> locals;
  /// The labels that it jumps to.
  std::vector<std::string> labels;
  std::vector<Use> uses;
};

/// Why a unit could not be analysed in full.
struct Problem {
  Span span;
  std::string message;
  std::string help;
  bool isInDeviceCode = false;
};

/// What the unit's text holds and its facts do not, because it did not compile.
struct LostText {
  /// The identifiers in it, sorted.
  std::vector<Symbol> words;
  /// Some of it may run on the host, or a header is missing.
  bool hasHostCode = false;
  /// Nothing that compiled follows it, so the file may be cut off.
  bool reachesEnd = false;
};

/// A template of which the facts hold only some instances, or none.
struct SkippedInstances {
  std::string name;
  Span span;
  uint32_t lowered = 0;
  uint32_t skipped = 0;
};

struct SourceFile {
  /// Canonical.
  std::string path;
  /// Findings in it are not the project's.
  bool isSystem = false;
};

/// A branch of an #if, or a use of a macro, that depends on __CUDA_ARCH__.
struct ArchitectureRegion {
  Span span;
  /// Empty for a use of a macro.
  Span directive;
  /// Bit i is set if the text is shown to be compiled, as it is here, for `ArchitectureFacts::targets[i]`.
  uint64_t targets = 0;
  bool isSkipped = false;
  /// The host and the newest target may not agree on it.
  bool differs = false;
  /// The directive compares the value of __CUDA_ARCH__, and makes no exception for the host.
  bool assumesDevice = false;
};

/// The type of a kernel's parameter or a device variable, on whose layout host and device must agree.
struct SharedType {
  /// The parameter or the variable.
  Span user;
  /// The class that it is or points to, if that is the project's.
  Span definition;
  int64_t bytes = 0;
  /// A hash of the offsets and types of its data.
  Symbol layout = 0;
};

struct ArchitectureFacts {
  /// The capabilities that the unit is compiled for, ascending.
  std::vector<int> targets;
  std::vector<ArchitectureRegion> regions;
  std::vector<SharedType> sharedTypes;
};

struct Unit {
  /// The main file comes first.
  std::vector<SourceFile> files;
  std::vector<Function> functions;
  std::vector<Callee> callees;
  std::vector<Global> globals;
  std::vector<Member> members;
  /// The function that initialises the globals.
  uint32_t initializer = none;
  bool hasDeviceCode = false;
  ArchitectureFacts architecture;
  bool hasExceptions = false;
  std::vector<Problem> problems;
  LostText lost;
  std::vector<SkippedInstances> skippedInstances;
  /// OpenMP and OpenACC directives, each of which governs the statement after it.
  std::vector<Span> parallelDirectives;
  std::vector<Checker> checkers;
  /// Those names for a new check macro that the unit has another use for.
  std::vector<std::string> takenNames;
};

} // namespace cuda_tidy
