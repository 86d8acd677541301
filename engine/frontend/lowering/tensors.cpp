// Where PyTorch's tensors keep their elements. Tensors, their options and devices get two invented members,
// which the ordinary analysis then follows through copies, calls and tests.

#include "engine/frontend/lowering/function_lowering.h"

namespace cuda_tidy {

using namespace clang;

namespace {

constexpr Symbol deviceMember = symbolOf("#device");
/// Zero if host memory is sure to be pageable.
constexpr Symbol pinnedMember = symbolOf("#pinned");
constexpr Symbol cudaDataMember = symbolOf("#cuda");
constexpr Symbol pageableDataMember = symbolOf("#pageable");
constexpr Symbol pinnedDataMember = symbolOf("#pinned data");

/// c10::DeviceType's values, and one for options that name no device.
constexpr int64_t cpu = 0;
constexpr int64_t cuda = 1;
constexpr int64_t unset = -1;
constexpr ScalarType deviceType{ScalarType::Signed, 8};

enum class Holder : uint8_t { None, Tensor, Options, Device, DeviceType };

Holder holderOf(const TagDecl* type) {
  const std::string name = type ? plainName(*type) : "";
  if (name == "at::Tensor" || name == "at::TensorBase") return Holder::Tensor;
  if (name == "c10::TensorOptions") return Holder::Options;
  if (name == "c10::Device") return Holder::Device;
  return name == "c10::DeviceType" ? Holder::DeviceType : Holder::None;
}

Holder holderOf(const Expr* expr) { return holderOf(expr ? expr->getType()->getAsTagDecl() : nullptr); }

} // namespace

class FunctionLowering::Tensors {
public:
  Tensors(FunctionLowering& lowering, const Model* model, const CallParts& parts)
      : lowering_(lowering), build_(lowering.build_), model_(model), parts_(parts),
        name_(parts.callee->getNameAsString()) {}

  std::optional<OpId> lower() {
    const auto* method = dyn_cast<CXXMethodDecl>(parts_.callee);
    const Holder owner = method && method->isInstance() ? holderOf(method->getParent()) : Holder::None;
    if (owner == Holder::None) return method ? std::nullopt : callAndPlace(parts_.result, ofFunction());
    const OpId self = parts_.values.front();
    if (isa<CXXConstructorDecl>(method)) return callAndPlace(self, ofConstructor(owner));
    if (name_ == "operator=") return callAndPlace(self, holderAt(1) == owner ? at(1) : unknown());
    if (isOneOf(name_, {"is_cuda", "is_cpu"})) return equals(deviceIn(self), name_ == "is_cuda" ? cuda : cpu);
    if (owner == Holder::Device && name_ == "type") return deviceIn(self);
    if (owner == Holder::Tensor && isOneOf(name_, {"data_ptr", "const_data_ptr", "mutable_data_ptr"}))
      return dataOf(self);
    return callAndPlace(parts_.result, owner == Holder::Tensor ? ofTensorMethod() : ofOptionsMethod());
  }

private:
  struct Placement {
    OpId device;
    OpId pinned;
  };

  Placement on(int64_t device) { return {build_.constant(device, deviceType), build_.constant(0, boolType)}; }
  Placement unknown() { return {build_.unknown({}, deviceType), build_.unknown({}, boolType)}; }
  OpId deviceIn(OpId object) { return build_.load(lowering_.member(object, deviceMember), deviceType, 1); }
  OpId pinnedIn(OpId object) { return build_.load(lowering_.member(object, pinnedMember), boolType, 1); }
  OpId equals(OpId device, int64_t value) {
    return build_.negation(
        build_.binary(Operator::NotEqual, device, build_.constant(value, deviceType), boolType));
  }
  [[nodiscard]] Holder holderAt(size_t index) const {
    return index < parts_.expressions.size() ? holderOf(parts_.expressions[index]) : Holder::None;
  }

  /// `condition ? whenTrue() : whenFalse()`
  OpId select(OpId condition, ScalarType type, llvm::function_ref<OpId()> whenTrue,
              llvm::function_ref<OpId()> whenFalse) {
    const uint32_t result = build_.addVariable({.bytes = 8, .type = type});
    const std::array sides{std::pair(build_.newLabel(), whenTrue), std::pair(build_.newLabel(), whenFalse)};
    const Label done = build_.newLabel();
    build_.branch(condition, sides[0].first, sides[1].first);
    for (const auto& [label, side] : sides) {
      build_.place(label);
      const OpId value = side();
      build_.store(build_.local(result), value, 8);
      build_.jump(done);
    }
    build_.place(done);
    return build_.load(build_.local(result), type, 8);
  }

  OpId dataOf(OpId tensor) {
    const auto storage = [&](Symbol slot, Space space) {
      return build_.add(OpKind::Storage, {lowering_.member(tensor, slot), build_.constant(0)},
                        static_cast<int64_t>(space), pointerType, lowering_.span(*parts_.expressions[0]));
    };
    const auto onCuda = [&] { return storage(cudaDataMember, Space::Device); };
    const auto pinned = [&] { return storage(pinnedDataMember, Space::Pinned); };
    const auto pageable = [&] { return storage(pageableDataMember, Space::Pageable); };
    const auto onHost = [&] { return select(pinnedIn(tensor), pointerType, pinned, pageable); };
    const auto elsewhere = [&] { return build_.unknown({}, pointerType); };
    const OpId device = deviceIn(tensor);
    keepCall();
    return select(equals(device, cpu), pointerType, onHost,
                  [&] { return select(equals(device, cuda), pointerType, onCuda, elsewhere); });
  }

  /// What an operand says about the device.
  Placement at(size_t index) {
    const OpId value = parts_.values[index];
    if (holderAt(index) == Holder::DeviceType)
      return {lowering_.scalarOperand(parts_, index), build_.constant(0, boolType)};
    if (holderAt(index) == Holder::Device) return {deviceIn(value), build_.constant(0, boolType)};
    if (holderAt(index) != Holder::None) return {deviceIn(value), pinnedIn(value)};
    const Expr* spelled = parts_.expressions[index]->IgnoreUnlessSpelledInSource();
    const auto* literal = dyn_cast<StringLiteral>(spelled);
    const StringRef name = literal && literal->isOrdinary() ? literal->getString().split(':').first : "";
    return isOneOf(name, {"cpu", "cuda"}) ? on(name == "cpu" ? cpu : cuda) : unknown();
  }

  /// `base`, unless the options name a device.
  Placement overridden(Placement base, Placement options) {
    const OpId device = select(
        equals(options.device, unset), deviceType, [&] { return base.device; },
        [&] { return options.device; });
    return {device, build_.binary(Operator::Or, base.pinned, options.pinned, boolType)};
  }

  /// `base` as the call's TensorOptions change it; nothing if it has none.
  std::optional<Placement> withOptions(Placement base) {
    for (size_t index = 0; index < parts_.values.size(); ++index)
      if (holderAt(index) == Holder::Options) return overridden(base, at(index));
    return std::nullopt;
  }

  std::optional<Placement> ofConstructor(Holder owner) {
    if (owner == Holder::Tensor) return holderAt(1) == owner ? std::optional(at(1)) : std::nullopt;
    const TagDecl* given =
        parts_.values.size() > 1 ? parts_.expressions[1]->getType()->getAsTagDecl() : nullptr;
    const bool namesNoDevice =
        parts_.values.size() == 1 ||
        (given && isOneOf(given->getName(), {"ScalarType", "TypeMeta", "Layout", "MemoryFormat"}));
    return namesNoDevice ? on(unset) : at(1);
  }

  std::optional<Placement> ofFunction() {
    if (parts_.result == none || parts_.values.empty()) return std::nullopt;
    if (holderOf(parts_.expression) == Holder::Options) {
      if (name_ == "device") return at(0);
      return isOneOf(name_, {"dtype", "layout", "requires_grad"}) ? std::optional(on(unset)) : std::nullopt;
    }
    if (StringRef(name_).ends_with("_like") && holderAt(0) == Holder::Tensor) return withOptions(at(0));
    return has(model_, Attribute::MakesTensor) ? withOptions(on(cpu)) : std::nullopt;
  }

  std::optional<Placement> ofOptionsMethod() {
    if (holderOf(parts_.expression) != Holder::Options || parts_.values.size() < 2) return std::nullopt;
    if (name_ == "device") return Placement{at(1).device, at(0).pinned};
    if (name_ == "pinned_memory") return Placement{at(0).device, unknown().pinned};
    return isOneOf(name_, {"dtype", "layout", "requires_grad", "memory_format"}) ? std::optional(at(0))
                                                                                 : std::nullopt;
  }

  std::optional<Placement> ofTensorMethod() {
    if (parts_.result == none) return std::nullopt;
    if (name_ == "cuda" || name_ == "cpu") return on(name_ == "cpu" ? cpu : cuda);
    if (name_ == "pin_memory") return Placement{on(cpu).device, unknown().pinned};
    if (name_ == "device" || name_ == "options") return Placement{at(0).device, on(cpu).pinned};
    if (StringRef(name_).starts_with("new_")) return withOptions(at(0));
    if (name_ == "to") return ofConversion();
    return has(model_, Attribute::SameDevice) ? std::optional(at(0)) : std::nullopt;
  }

  std::optional<Placement> ofConversion() {
    const TagDecl* given =
        parts_.values.size() > 1 ? parts_.expressions[1]->getType()->getAsTagDecl() : nullptr;
    if (given && isOneOf(given->getName(), {"ScalarType", "TypeMeta"})) return at(0);
    if (holderAt(1) == Holder::None) return std::nullopt;
    const Placement wanted = at(1);
    Placement result = overridden({at(0).device, wanted.pinned}, wanted);
    // A copy to the host that does not block is pinned, and a tensor that stays there stays as it is.
    const auto isFlag = [](const Expr* expr) {
      return expr->getType()->isBooleanType() && !expr->isDefaultArgument();
    };
    const auto kept = [&] { return at(0).pinned; };
    result.pinned = llvm::any_of(parts_.expressions, isFlag)
                        ? unknown().pinned
                        : select(equals(wanted.device, unset), boolType, kept, [&] { return wanted.pinned; });
    return result;
  }

  [[nodiscard]] std::optional<size_t> operandOfSameShape() const {
    const size_t index = isa<CXXConstructorDecl>(parts_.callee) || name_ == "operator=" ? 1 : 0;
    return holderAt(index) == Holder::Tensor && (index == 1 || has(model_, Attribute::SameShape))
               ? std::optional(index)
               : std::nullopt;
  }

  /// The call may wait for the GPU, and other checks look for it.
  void keepCall() {
    lowering_.emitCall(OpKind::Call, lowering_.functionAddress(*parts_.callee), parts_, {},
                       parts_.expression->getSourceRange());
  }

  std::optional<OpId> callAndPlace(OpId object, std::optional<Placement> placement) {
    if (object == none || !placement) return std::nullopt;
    const std::optional<size_t> original = operandOfSameShape();
    const OpId shape =
        original ? build_.load(lowering_.member(parts_.values[*original], shapeMember), indexType, 8) : none;
    keepCall();
    if (original) build_.store(lowering_.member(object, shapeMember), shape, 8);
    build_.store(lowering_.member(object, deviceMember), placement->device, 1);
    build_.store(lowering_.member(object, pinnedMember), placement->pinned, 1);
    return object;
  }

  FunctionLowering& lowering_;
  FunctionBuilder& build_;
  const Model* model_;
  const CallParts& parts_;
  std::string name_;
};

std::optional<OpId> FunctionLowering::tensorCall(StringRef name, const CallParts& parts) {
  if (!isOneOf(name.split("::").first, {"at", "c10", "torch"}) || parts.values.empty()) return std::nullopt;
  return Tensors(*this, findModel(name), parts).lower();
}

} // namespace cuda_tidy
