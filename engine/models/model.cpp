// The words of the model format.

#include "engine/models/model.h"

#include "engine/support/error.h"
#include "engine/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace cuda_tidy {
namespace {

using llvm::StringRef;

struct EffectWord {
  StringRef name;
  Effect effect;
  /// The roles that it must have, and the others that it can have.
  StringRef needs;
  StringRef allows;
};

constexpr std::array effects = std::to_array<EffectWord>({
    {"allocate", Effect::Allocate, "", "pointer bytes count stream pitch width"},
    {"free", Effect::Free, "pointer", "stream"},
    {"elements", Effect::Elements},
    {"size", Effect::Size},
    {"register", Effect::Register, "pointer"},
    {"unregister", Effect::Unregister, "pointer"},
    {"inspect", Effect::Inspect, "pointer"},
    {"copy", Effect::Copy, "to from", "bytes kind offset stream"},
    {"copy-3d", Effect::CopyByParameters, "parameters", "stream"},
    {"copy-described", Effect::CopyByDescriptor, "parameters", "stream"},
    {"fill", Effect::Fill, "to", "bytes stream"},
    {"host-access", Effect::HostAccess, "", "to from bytes"},
    {"launch", Effect::Launch, "kernel", "grid block shared stream arguments argument-list parameters"},
    {"set-kernel-attribute", Effect::SetKernelAttribute, "kernel attribute value"},
    {"kernel-handle", Effect::KernelHandle, "to kernel"},
    {"occupancy", Effect::Occupancy, "grid block"},
    {"wait", Effect::Synchronize, "", "stream event"},
    {"reset", Effect::Reset},
    {"order-streams", Effect::OrderStreams, "stream event"},
    {"record", Effect::RecordEvent, "event", "stream"},
    {"begin-capture", Effect::BeginCapture, "stream"},
    {"end-capture", Effect::EndCapture, "stream graph"},
    {"instantiate-graph", Effect::InstantiateGraph, "to graph"},
    {"launch-graph", Effect::LaunchGraph, "graph stream"},
    {"take-last-error", Effect::TakeLastError},
    {"peek-last-error", Effect::PeekLastError},
    {"describe-error", Effect::DescribeError},
    {"exit", Effect::Exit},
    {"barrier", Effect::Barrier},
    {"group-barrier", Effect::GroupBarrier},
    {"block-primitive", Effect::BlockPrimitive},
    {"warp", Effect::Warp, "", "mask width"},
    {"shuffle", Effect::Shuffle, "value", "mask width"},
    {"shuffle-down", Effect::ShuffleDown, "value", "mask width"},
    {"shuffle-up", Effect::ShuffleUp, "value", "mask width"},
    {"shuffle-xor", Effect::ShuffleXor, "value", "mask width"},
    {"vote-any", Effect::VoteAny, "value", "mask"},
    {"vote-all", Effect::VoteAll, "value", "mask"},
    {"fence", Effect::Fence},
    {"async-copy", Effect::AsyncCopy, "to from bytes"},
    {"async-wait", Effect::AsyncWait, "count"},
    {"opaque", Effect::Opaque},
    {"block-storage", Effect::BlockStorage, "", "pointer"},
    {"atomic", Effect::Atomic, "pointer"},
    {"exchange", Effect::Exchange, "pointer"},
    {"load", Effect::Load, "pointer"},
    {"store", Effect::Store, "pointer"},
    {"thread-rank", Effect::ThreadRank},
    {"block-size", Effect::BlockSize},
    {"grid-rank", Effect::GridRank},
    {"grid-size", Effect::GridSize},
    {"thread-index", Effect::ThreadIndex},
    {"block-index", Effect::BlockIndex},
    {"block-group", Effect::BlockGroup},
    {"lane", Effect::Lane},
    {"vector", Effect::Vector},
    {"trap", Effect::Trap},
    {"inert", Effect::Inert},
    {"container", Effect::Container, "", "allocator"},
    {"pointer", Effect::Pointer},
});

struct RoleWord {
  StringRef name;
  int Model::* position;
  /// The TypeLetters that fit, and how to say so.
  StringRef letters;
  StringRef expectation;
};

constexpr std::array roles = std::to_array<RoleWord>({
    {"pointer", &Model::destination, "psu", "a pointer"},
    {"to", &Model::destination, "psuo", "a pointer"},
    {"from", &Model::source, "psuo", "a pointer"},
    {"bytes", &Model::bytes, "iu", "an integer"},
    {"count", &Model::count, "iu", "an integer"},
    {"kind", &Model::kind, "i", "a cudaMemcpyKind"},
    {"offset", &Model::offset, "iu", "an integer"},
    {"stream", &Model::stream, "p", "a stream"},
    {"event", &Model::event, "p", "an event"},
    {"graph", &Model::graph, "ps", "a graph"},
    {"parameters", &Model::parameters, "po", "a structure"},
    {"kernel", &Model::kernel, "p", "a kernel"},
    {"grid", &Model::grid, "oiu", "a dim3 or an integer"},
    {"block", &Model::block, "oiu", "a dim3 or an integer"},
    {"shared", &Model::sharedBytes, "iu", "an integer"},
    {"arguments", &Model::arguments, "iupsox", "an argument"},
    {"argument-list", &Model::argumentList, "s", "a void**"},
    {"attribute", &Model::attribute, "i", "an attribute"},
    {"value", &Model::value, "iu", "an integer"},
    {"pitch", &Model::pitch, "s", "a size_t*"},
    {"mask", &Model::mask, "iu", "an integer"},
    {"width", &Model::width, "iu", "an integer"},
    {"allocator", &Model::allocator},
});

/// In the order of Attribute.
constexpr std::array attributeWords =
    std::to_array<StringRef>({"async",         "initialized",    "may-fail",       "optional",
                              "releases",      "has-kernels",    "may-wait",       "walks-range",
                              "dereferences",  "pure",           "changes-graphs", "calls-from-python",
                              "starts-thread", "keeps-callback", "tensor-data",    "makes-tensor",
                              "same-device",   "same-shape",     "cooperative",    "grid-wide",
                              "device-guard",  "device-choice",  "exact",          "map",
                              "owning"});
static_assert(attributeWords.size() == static_cast<size_t>(Attribute::Count));

struct MemoryWord {
  StringRef name;
  Space space;
  Family family;
};

constexpr std::array memories = std::to_array<MemoryWord>({
    {"device", Space::Device, Family::Device},
    {"managed", Space::Managed, Family::Device},
    {"pool", Space::Unknown, Family::Device},
    {"pinned", Space::Pinned, Family::Pinned},
    {"pageable", Space::Pageable, Family::Malloc},
    {"borrowed", Space::Device, Family::Unknown},
    {"stream", Space::Unknown, Family::Stream},
    {"event", Space::Unknown, Family::Event},
    {"array", Space::Unknown, Family::Array},
});

struct DetailWord {
  StringRef name;
  void (*apply)(Model&);
};

constexpr std::array details = std::to_array<DetailWord>({
    {"to-device", [](Model& model) { model.to = Claim::Device; }},
    {"to-host", [](Model& model) { model.to = Claim::Host; }},
    {"from-device", [](Model& model) { model.from = Claim::Device; }},
    {"from-host", [](Model& model) { model.from = Claim::Host; }},
    {"to-symbol", [](Model& model) { model.special = Model::Special::ToSymbol; }},
    {"from-symbol", [](Model& model) { model.special = Model::Special::FromSymbol; }},
    {"to-array", [](Model& model) { model.special = Model::Special::ToArray; }},
    {"from-array", [](Model& model) { model.special = Model::Special::FromArray; }},
    {"pitched", [](Model& model) { model.special = Model::Special::PitchedPointer; }},
    {"removed-in-12", [](Model& model) { model.removedIn = 12; }},
    {"removed-in-13", [](Model& model) { model.removedIn = 13; }},
});

/// Indexed by cudaMemcpyKind.
constexpr std::array<std::tuple<Claim, Claim, StringRef>, 4> kinds{{
    {Claim::Host, Claim::Host, "cudaMemcpyHostToHost"},
    {Claim::Host, Claim::Device, "cudaMemcpyHostToDevice"},
    {Claim::Device, Claim::Host, "cudaMemcpyDeviceToHost"},
    {Claim::Device, Claim::Device, "cudaMemcpyDeviceToDevice"},
}};

template <class Word, size_t Count> const Word* find(const std::array<Word, Count>& words, StringRef name) {
  const auto* found = std::ranges::find(words, name, &Word::name);
  return found == words.end() ? nullptr : found;
}

template <class... Tables> std::vector<std::string> namesIn(const Tables&... tables) {
  std::vector<std::string> names;
  (llvm::for_each(tables, [&](const auto& word) { names.emplace_back(word.name); }), ...);
  return names;
}

llvm::SmallVector<StringRef> wordsOf(StringRef list, StringRef separators = " ") {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(list, words, separators);
  return words;
}

void readEffect(Model& model, StringRef name, StringRef parameters) {
  const EffectWord* effect = find(effects, name);
  if (!effect) throw UserError(text("unknown effect '{0}'{1}", name, didYouMean(name, namesIn(effects))));
  model.effect = effect->effect;
  llvm::SmallVector<StringRef> known = wordsOf(effect->needs);
  llvm::append_range(known, wordsOf(effect->allows));
  const llvm::SmallVector<StringRef> given = wordsOf(parameters, ", ");
  for (const auto [position, role] : llvm::enumerate(given)) {
    if (role == "_") continue;
    if (!llvm::is_contained(known, role))
      throw UserError(text("'{0}' has no role '{1}'; {2}", name, role,
                           known.empty() ? "it takes none" : "it takes " + llvm::join(known, ", ")));
    if (std::exchange(model.*find(roles, role)->position, position) != Model::absent)
      throw UserError(text("the role '{0}' is given twice", role));
  }
  for (const StringRef role : wordsOf(effect->needs))
    if (!llvm::is_contained(given, role)) throw UserError(text("'{0}' needs the role '{1}'", name, role));
}

void readWord(Model& model, StringRef word) {
  if (const auto* attribute = llvm::find(attributeWords, word); attribute != attributeWords.end()) {
    model.attributes.set(attribute - attributeWords.begin());
  } else if (const MemoryWord* memory = find(memories, word)) {
    model.space = memory->space;
    model.family = memory->family;
  } else if (const DetailWord* detail = find(details, word)) {
    detail->apply(model);
  } else if (find(effects, word)) {
    throw UserError(text("an effect has parentheses, as in '{0}()'", word));
  } else {
    std::vector<std::string> names = namesIn(memories, details);
    names.insert(names.end(), attributeWords.begin(), attributeWords.end());
    throw UserError(text("unknown word '{0}'{1}", word, didYouMean(word, names)));
  }
}

} // namespace

void describe(Model& model, StringRef description) {
  if (const auto [name, rest] = description.split('('); name != description) {
    if (!rest.contains(')')) throw UserError("a ')' is missing");
    if (model.effect != Effect::None) return;
    readEffect(model, name.trim(), rest.split(')').first);
    description = rest.split(')').second;
  }
  for (const StringRef word : wordsOf(description)) readWord(model, word);
}

void countObjectAsArgument(Model& model) {
  // "pointer" and "to" are one position.
  for (const RoleWord& role : llvm::drop_begin(roles))
    if (model.*role.position != Model::absent) ++(model.*role.position);
}

std::string misfitOf(const Model& model, const Callee& callee) {
  const StringRef parameters = StringRef(callee.typeLetters).drop_front();
  const bool isAllocation = model.effect == Effect::Allocate;
  if ((model.effect == Effect::Elements || (isAllocation && model.destination == Model::absent)) &&
      !StringRef("psuo").contains(llvm::toLower(callee.typeLetters.front())))
    return "it returns no pointer";
  if (model.effect == Effect::Elements && !callee.isMethod) return "it is no method";
  if (isAllocation && model.destination != Model::absent &&
      std::cmp_less(model.destination, parameters.size()) &&
      !StringRef("sPU").contains(parameters[model.destination]))
    return text(
        "its parameter {0} cannot take the new pointer; for a function that returns it, write allocate(bytes)",
        model.destination + 1);
  for (const RoleWord& role : llvm::drop_begin(roles)) {
    const int position = model.*role.position;
    // A wrapper often leaves off what has a default.
    if (position == Model::absent ||
        (std::cmp_greater_equal(position, parameters.size()) &&
         llvm::is_contained({"stream", "kind", "offset", "arguments"}, role.name)))
      continue;
    if (std::cmp_greater_equal(position, parameters.size()))
      return text("it has no parameter {0}, which would be {1}", position + 1, role.expectation);
    if (!role.letters.contains(llvm::toLower(parameters[position])))
      return text("its parameter {0} is not {1}", position + 1, role.expectation);
  }
  return {};
}

std::pair<Claim, Claim> claimsOfKind(int64_t kind) {
  if (kind < 0 || kind >= std::ssize(kinds)) return {Claim::Any, Claim::Any};
  return {std::get<0>(kinds[kind]), std::get<1>(kinds[kind])};
}

StringRef kindName(Claim from, Claim to) {
  for (const auto& [source, destination, name] : kinds)
    if (source == from && destination == to) return name;
  return "cudaMemcpyDefault";
}

} // namespace cuda_tidy
