#include "engine/frontend/lowering/unit_lowering.h"

#include <llvm/Support/xxhash.h>

namespace cuda_tidy {

using namespace clang;

namespace {

constexpr int deepestMember = 4;

void describeLayout(const UnitLowering& unit, QualType type, int depth, llvm::raw_ostream& stream) {
  const int64_t bytes = unit.sizeOf(type);
  const Type* item = type->getBaseElementTypeUnsafe();
  stream << bytes << (item->isFloatingType() ? 'f' : ' ');
  const RecordDecl* record = item->getAsRecordDecl();
  if (!record || bytes == 0 || depth == deepestMember || unit.isLibrary(*record)) return;
  for (const FieldDecl* field : record->fields()) {
    stream << '@' << unit.context().getFieldOffset(field) << ':';
    describeLayout(unit, field->getType(), depth + 1, stream);
  }
}

} // namespace

void UnitLowering::addSharedType(const VarDecl& variable) {
  QualType type = variable.getType();
  if (type->isPointerType()) type = type->getPointeeType();
  if (sizeOf(type) == 0) return;
  std::string layout;
  llvm::raw_string_ostream stream(layout);
  describeLayout(*this, type, 0, stream);
  const RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  unit_.architecture.sharedTypes.push_back(
      {.user = span(variable.getLocation()),
       .definition = record && !isLibrary(*record) ? span(record->getSourceRange()) : Span(),
       .bytes = sizeOf(type),
       .layout = llvm::xxh3_64bits(layout)});
}

} // namespace cuda_tidy
