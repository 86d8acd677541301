#include "checks/memory/evidence.h"

#include "engine/support/sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cuda_tidy::host {
namespace {

/// Whether `a` is more than `b` for every positive value of their symbol.
bool exceeds(const Linear& a, const Linear& b) {
  return a.symbol == b.symbol && a != b && a.factor >= b.factor && a.constant >= b.constant && b.factor >= 0;
}

Linear times(const Linear& value, int64_t factor) {
  return {value.factor * factor, value.symbol, value.constant * factor};
}

/// An end that the size is held against. A symbol is passed by reference, and an array's size is opaque.
struct Buffer {
  const End* end;
  const char* role;
  int64_t elementSize;
};

llvm::SmallVector<Buffer, 2> buffersOf(const Transfer& copy) {
  const llvm::ArrayRef<Argument> arguments = copy.path.site.function().argumentsOf(copy.path.site.get());
  llvm::SmallVector<Buffer, 2> buffers;
  for (const auto& [end, role] :
       {std::pair(&copy.destination, "destination"), std::pair(&copy.source, "source")})
    if (end->argument >= 0 && end->argument < std::ssize(arguments))
      buffers.push_back({.end = end,
                         .role = role,
                         .elementSize = std::min<int64_t>(arguments[end->argument].pointeeSize, 4096)});
  return buffers;
}

/// Whether the buffer was allocated as `COUNT * sizeof(...)`, and the size given is written just as COUNT is.
/// This holds where the values are lost, as in an array of buffers.
bool repeatsAllocatedCount(const CheckContext& context, const Transfer& copy, const Buffer& buffer) {
  const Site origin = buffer.end->memory.origin;
  const Model* model =
      origin && origin.get().kind == OpKind::Call ? context.analyses.program().target(origin).model : nullptr;
  if (!model || model->bytes == Model::absent) return false;
  const auto compact = [&](const Location& location) {
    std::string written =
        context.sources.read(location.file).value_or("").slice(location.begin, location.end).str();
    std::erase_if(written, llvm::isSpace);
    return written;
  };
  static const llvm::Regex sizeOf(R"(\*sizeof\([^()]*\)|sizeof\([^()]*\)\*)");
  const std::string allocated = compact(argumentLocation(origin, model->bytes));
  return sizeOf.match(allocated) &&
         sizeOf.sub("", allocated) == compact(argumentLocation(copy.path.site, copy.model->bytes));
}

const Buffer* countedBuffer(const CheckContext& context, const Transfer& copy,
                            llvm::ArrayRef<Buffer> buffers) {
  const Linear bytes = *copy.bytes;
  const bool isPlausible = bytes.symbol != 0 || bytes.constant > 1;
  if (copy.bytesHaveSizeOf || !isPlausible ||
      llvm::any_of(buffers, [&](const Buffer& each) { return each.end->room == bytes; }))
    return nullptr;
  const auto* found = llvm::find_if(buffers, [&](const Buffer& each) {
    // A small literal may be the size of one element.
    return each.elementSize > 1 &&
           (each.end->room == times(bytes, each.elementSize) || repeatsAllocatedCount(context, copy, each)) &&
           (bytes.symbol != 0 || bytes.constant != each.elementSize);
  });
  return found == buffers.end() ? nullptr : found;
}

/// Whether the call also copies as many bytes further on in the buffer. That they equal its count is then
/// chance.
bool goesInChunks(const Transfer& copy, const Buffer& buffer, llvm::ArrayRef<const Transfer*> uses) {
  const End& own = *buffer.end;
  return llvm::any_of(uses, [&](const Transfer* use) {
    const End& other = &own == &copy.destination ? use->destination : use->source;
    return use->bytes == copy.bytes && use->path.calls == copy.path.calls && own.room && other.room &&
           other.memory.origin == own.memory.origin && copy.bytes->symbol == 0 &&
           other.room->constant + copy.bytes->constant == own.room->constant;
  });
}

std::optional<Fix> multiplyBySize(const CheckContext& context, const Transfer& copy, const Buffer& buffer) {
  const Site call = copy.path.site;
  const Location size = argumentLocation(call, copy.model->bytes);
  const std::string pointer = sourceText(context, argumentLocation(call, buffer.end->argument));
  llvm::StringRef variable = pointer;
  variable.consume_back(".data()");
  const auto isName = [](llvm::StringRef name) {
    return !name.empty() &&
           llvm::all_of(name, [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
  };
  if (!isEditable(call) || size.begin <= call.location().begin || !isName(variable)) return std::nullopt;
  const std::string count = context.sources.read(size.file).value_or("").slice(size.begin, size.end).str();
  // A macro's definition may lack parentheses.
  const bool needsParentheses = count.find_first_of("+-<>?&|^/%") != std::string::npos ||
                                (isName(count) && llvm::StringRef(count).upper() == count &&
                                 count.size() > 1 && !llvm::isDigit(count[0]));
  return Fix{.title = "multiply by the element's size",
             .edits = {{.location = size,
                        .replacement = text(needsParentheses ? "({0}) * sizeof(*{1})" : "{0} * sizeof(*{1})",
                                            count, pointer)}}};
}

Finding sizeFinding(const CheckContext& context, const Transfer& copy, const Buffer& buffer,
                    Severity severity, std::string message, std::string help) {
  const Site call = copy.path.site;
  Finding finding = findingAt(call, severity, std::move(message), std::move(help));
  finding.highlight = argumentLocation(call, copy.model->bytes);
  addOriginNote(finding, context, buffer.end->memory,
                quoteArgument(context, call, buffer.end->argument, "it"));
  addCallNotes(finding, context, copy.path.calls);
  return finding;
}

void judge(CheckContext& context, const Transfer& copy, llvm::ArrayRef<const Transfer*> uses) {
  const Site call = copy.path.site;
  const llvm::SmallVector<Buffer, 2> buffers = buffersOf(copy);
  const std::string name = calleeName(context, call);
  for (const Buffer& buffer : buffers) {
    if (!buffer.end->room || !exceeds(*copy.bytes, *buffer.end->room)) continue;
    const std::string amounts = copy.bytes->symbol == 0
                                    ? text("{0} bytes, but its {1} has only {2}", copy.bytes->constant,
                                           buffer.role, std::max<int64_t>(0, buffer.end->room->constant))
                                    : text("more bytes than its {0} has", buffer.role);
    return context.report(
        sizeFinding(context, copy, buffer, Severity::Error,
                    text("'{0}' is given {1}, so it {2}", name, amounts,
                         buffer.end->memory.space == Space::Pageable ? "runs past the end" : "fails"),
                    "use the same size, in bytes, for the allocation and the copy"));
  }
  if (const Buffer* buffer = countedBuffer(context, copy, buffers);
      buffer && !goesInChunks(copy, *buffer, uses)) {
    Finding finding = sizeFinding(
        context, copy, *buffer, Severity::Warning,
        text("'{0}' is given a count of elements where it takes bytes, so it covers only 1/{1} of the buffer",
             name, buffer->elementSize),
        "multiply the count by the element's size");
    const auto agrees = [&](const Transfer* use) {
      return use->bytes && countedBuffer(context, *use, buffersOf(*use));
    };
    if (std::optional<Fix> fix = multiplyBySize(context, copy, *buffer); fix && llvm::all_of(uses, agrees))
      finding.fixes.push_back(std::move(*fix));
    return context.report(std::move(finding));
  }
  const llvm::ArrayRef<Argument> arguments = call.function().argumentsOf(call.get());
  if (copy.model->bytes >= std::ssize(arguments) || !arguments[copy.model->bytes].isSizeOfPointer) return;
  // Copying one pointer, or one 8-byte number, takes just that size.
  if (llvm::any_of(buffers, [&](const Buffer& each) {
        return each.end->room == copy.bytes || (each.elementSize == 8 && !each.end->room);
      }))
    return;
  context.report(sizeFinding(
      context, copy, buffers.front(), Severity::Warning,
      text("'{0}' is given the size of a pointer or vector, not of the buffer that it points to", name),
      "pass the number of elements times the element's size"));
}

void run(CheckContext& context) {
  for (const auto& [place, uses] : byPlace(eventsOf(context).transfers))
    for (const Transfer* copy : uses)
      if (copy->bytes) judge(context, *copy, uses);
}

const RegisterCheck registration({
    .name = "copy-size",
    .summary = "a copy or memset is longer than its buffer, or is given a count where it takes bytes",
    .page =
        R"(A copy that is longer than a device allocation fails; one that is longer than a host buffer runs past its end. A count
of elements, or `sizeof` of a pointer, copies only the start of the data and leaves the rest as it was.

```cuda bad
cudaError_t upload(float*& device, const float* host, size_t count) {
  if (cudaError_t status = cudaMalloc(&device, count * sizeof(float))) return status;
  return cudaMemcpy(device, host, count, cudaMemcpyHostToDevice);
}
```

```cuda good
cudaError_t upload(float*& device, const float* host, size_t count) {
  if (cudaError_t status = cudaMalloc(&device, count * sizeof(float))) return status;
  return cudaMemcpy(device, host, count * sizeof(float), cudaMemcpyHostToDevice);
}
```

Sizes are compared as constants or as multiples of the same unknown number. A count is reported only if it is exactly
the number of elements that were allocated and no `sizeof` went into it, so copying part of a buffer stays quiet.
`--fix` multiplies such a count by the element's size.
)",
    .run = run,
});

} // namespace
} // namespace cuda_tidy::host
