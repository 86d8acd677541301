#include "engine/ir/printer.h"

#include "engine/support/text.h"

namespace cuda_tidy {
namespace {

constexpr std::array opNames{"parameter",   "assign",  "phi",     "undefined", "unknown",      "constant",
                             "text",        "local",   "global",  "function",  "builtin",      "member",
                             "element",     "storage", "new",     "delete",    "load",         "store",
                             "copy-object", "zero",    "forget",  "release",   "end-lifetime", "binary",
                             "not",         "convert", "discard", "call",      "launch",       "opaque",
                             "jump",        "branch",  "return",  "abort"};
static_assert(opNames.size() == static_cast<size_t>(OpKind::Abort) + 1);

constexpr size_t longestQuote = 48;

/// What the op's number stands for.
std::string subjectOf(const Unit& unit, const Function& function, const Op& op,
                      llvm::function_ref<llvm::StringRef(Span)> textOf) {
  switch (op.kind) {
  case OpKind::Parameter:
  case OpKind::Assign:
  case OpKind::Phi:
  case OpKind::Local:
    if (const Span name = function.variables[op.number].name) return textOf(name).str();
    return text("${0}", op.number);
  case OpKind::Global: return textOf(unit.globals[op.number].name).str();
  case OpKind::Function: return unit.callees[op.number].name;
  case OpKind::Builtin: return builtinName(op.number);
  case OpKind::Binary: return operatorName(op.operation).str();
  case OpKind::Call:
  case OpKind::Launch: return {};
  default: return op.number != 0 || op.kind == OpKind::Constant ? std::to_string(op.number) : "";
  }
}

} // namespace

std::string typeName(ScalarType type) {
  if (type == boolType) return "bool";
  if (type.kind == ScalarType::Signed || type.kind == ScalarType::Unsigned)
    return text("{0}{1}", type.kind == ScalarType::Signed ? "i" : "u", int{type.bits});
  if (type.kind == ScalarType::Other) return "other";
  return type.kind == ScalarType::Pointer ? "ptr" : "status";
}

llvm::StringRef operatorName(Operator operation) {
  constexpr std::array names{"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "min", "max", "<", "!="};
  return names.at(static_cast<size_t>(operation));
}

std::string builtinName(int64_t number) {
  if (number == threadRank) return "rank";
  return text("{0}.{1}", std::array{"threadIdx", "blockIdx", "blockDim", "gridDim"}.at(number / 3),
              "xyz"[number % 3]);
}

void printFunction(const Unit& unit, const Function& function,
                   llvm::function_ref<llvm::StringRef(Span)> textOf, llvm::raw_ostream& out) {
  out << std::array{"host", "host device", "device", "kernel"}.at(static_cast<size_t>(function.side)) << ' '
      << function.name << '\n';
  for (const auto [index, block] : llvm::enumerate(function.blocks)) {
    out << " b" << index << ":\n";
    for (OpId id = block.begin; id < block.end; ++id) {
      const Op& op = function.ops[id];
      out << "  %" << id << " = " << opNames.at(static_cast<size_t>(op.kind));
      if (const std::string subject = subjectOf(unit, function, op, textOf); !subject.empty())
        out << ' ' << subject;
      for (const OpId operand : function.operandsOf(op)) out << " %" << operand;
      for (const BlockId successor : block.successors)
        if (id + 1 == block.end && successor != none) out << " b" << successor;
      if (op.type.kind != ScalarType::Other) out << " : " << typeName(op.type);
      if (op.span) out << "  ; " << textOf(op.span).split('\n').first.take_front(longestQuote);
      out << '\n';
    }
  }
}

} // namespace cuda_tidy
