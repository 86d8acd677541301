#include "tool/project/settings_file.h"

#include "engine/models/models.h"
#include "engine/support/encoding.h"
#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/text.h"
#include "tool/project/targets.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace cuda_tidy {
namespace {

namespace yaml = llvm::yaml;

/// Walks a YAML file, and remembers the node in hand so that any error can be placed.
class Reader {
public:
  explicit Reader(llvm::MemoryBufferRef file) : stream_(file, manager_) {
    manager_.setDiagHandler(
        [](const llvm::SMDiagnostic& error, void* self) { static_cast<Reader*>(self)->syntaxError_ = error; },
        this);
  }

  /// Calls `read` with each document, and puts the position in front of what it throws.
  void documents(llvm::function_ref<void(yaml::Node*)> read) {
    std::optional<llvm::SMDiagnostic> error;
    try {
      for (yaml::Document& document : stream_) read(document.getRoot());
    } catch (const UserError& thrown) {
      error = manager_.GetMessage(position_, llvm::SourceMgr::DK_Error, thrown.what());
    }
    if (syntaxError_) error = syntaxError_;
    if (error)
      throw UserError(text("{0}:{1}:{2}: {3}", manager_.getMemoryBuffer(1)->getBufferIdentifier(),
                           error->getLineNo(), error->getColumnNo() + 1, error->getMessage()));
  }

  std::string scalar(yaml::Node* node) {
    if (auto* block = enter<yaml::BlockScalarNode>(node)) return block->getValue().trim().str();
    auto* plain = enter<yaml::ScalarNode>(node);
    if (llvm::isa_and_present<yaml::AliasNode>(node))
      throw UserError("a value that starts with * needs quotes");
    if (!plain) throw UserError("expected a single value");
    llvm::SmallString<64> storage;
    return plain->getValue(storage).str();
  }

  /// The value's index among `choices`.
  size_t choice(yaml::Node* node, const std::vector<std::string>& choices) {
    const std::string value = scalar(node);
    const auto found = std::ranges::find(choices, value);
    if (found == choices.end())
      throw UserError(text("expected {0}, not '{1}'", llvm::join(choices, " or "), value));
    return found - choices.begin();
  }

  bool boolean(yaml::Node* node) { return choice(node, {"true", "false"}) == 0; }

  /// A single value counts as a list of one.
  void list(yaml::Node* node, llvm::function_ref<void(const std::string&)> read) {
    if (auto* sequence = enter<yaml::SequenceNode>(node))
      for (yaml::Node& item : *sequence) read(scalar(&item));
    else if (!llvm::isa_and_present<yaml::NullNode>(node))
      read(scalar(node));
  }

  void mapping(yaml::Node* node, llvm::function_ref<void(const std::string&, yaml::Node*)> read) {
    if (llvm::isa_and_present<yaml::NullNode>(node)) return;
    auto* entries = enter<yaml::MappingNode>(node);
    if (!entries) throw UserError("expected lines of the form 'key: value'");
    llvm::StringSet<> seen;
    for (yaml::KeyValueNode& entry : *entries) {
      const std::string key = scalar(entry.getKey());
      if (!seen.insert(key).second) throw UserError(text("'{0}' is given twice", key));
      read(key, entry.getValue());
    }
  }

private:
  template <class Kind> Kind* enter(yaml::Node* node) {
    if (node && node->getSourceRange().isValid()) position_ = node->getSourceRange().Start;
    return llvm::dyn_cast_if_present<Kind>(node);
  }

  llvm::SourceMgr manager_;
  yaml::Stream stream_;
  llvm::SMLoc position_;
  std::optional<llvm::SMDiagnostic> syntaxError_;
};

llvm::StringRef folderOf(const Settings& settings) { return llvm::sys::path::parent_path(settings.path); }

void readGpus(Reader& reader, yaml::Node* node, Settings& settings) {
  settings.gpus.clear();
  reader.list(node, [&](const std::string& names) {
    for (const llvm::StringRef name : llvm::split(names, ',')) {
      settings.gpus.emplace_back(name.trim());
      // Whether this machine has a GPU says nothing about the file.
      if (settings.gpus.back() != "local") resolveGpus({settings.gpus.back()});
    }
  });
}

void readIgnores(Reader& reader, yaml::Node* node, Settings& settings) {
  reader.mapping(node, [&](const std::string& pattern, yaml::Node* checks) {
    auto& ignore = settings.ignores.emplace_back(PathGlob(pattern, folderOf(settings)), CheckSelection());
    reader.list(checks, [&](const std::string& globs) { ignore.second.add(globs); });
  });
}

void readDescriptions(Reader& reader, yaml::Node* node, std::vector<Description>& descriptions,
                      bool areOfTypes) {
  reader.mapping(node, [&](const std::string& name, yaml::Node* value) {
    const std::string description = reader.scalar(value);
    if (readModel(name, description).isOfType() != areOfTypes)
      throw UserError(areOfTypes ? "a type is described as container() or pointer()"
                                 : "container() and pointer() belong under 'types'");
    descriptions.push_back({name, description});
  });
}

struct Key {
  const char* name;
  void (*read)(Reader&, yaml::Node*, Settings&);
};

constexpr Key keys[] = {
    {"baseline",
     [](Reader& reader, yaml::Node* node, Settings& settings) {
       settings.baseline = canonicalPath(reader.scalar(node), folderOf(settings));
     }},
    {"checkers",
     [](Reader& reader, yaml::Node* node, Settings& settings) {
       reader.list(node, [&](const std::string& name) { settings.options.checkers.push_back(name); });
     }},
    {"checks",
     [](Reader& reader, yaml::Node* node, Settings& settings) {
       reader.list(node, [&](const std::string& globs) { settings.checks.add(globs); });
     }},
    {"exclude",
     [](Reader& reader, yaml::Node* node, Settings& settings) {
       reader.list(node,
                   [&](const std::string& glob) { settings.exclude.emplace_back(glob, folderOf(settings)); });
     }},
    {"functions",
     [](Reader& reader, yaml::Node* node, Settings& settings) {
       readDescriptions(reader, node, settings.options.functions, false);
     }},
    {"gpus", readGpus},
    {"inherit",
     [](Reader& reader, yaml::Node* node, Settings& settings) { settings.inherits = reader.boolean(node); }},
    {"launch-check",
     [](Reader& reader, yaml::Node* node, Settings& settings) {
       settings.options.launchCheck =
           static_cast<LaunchCheck>(reader.choice(node, {"eventual", "immediate"}));
     }},
    {"pageable-memory-access",
     [](Reader& reader, yaml::Node* node, Settings& settings) {
       settings.options.pageableMemoryAccess = reader.boolean(node);
     }},
    {"per-path-ignores", readIgnores},
    {"types", [](Reader& reader, yaml::Node* node,
                 Settings& settings) { readDescriptions(reader, node, settings.options.types, true); }},
};

const Key& requireKey(llvm::StringRef name) {
  std::vector<std::string> names;
  for (const Key& key : keys) {
    if (name == key.name) return key;
    names.emplace_back(key.name);
  }
  const std::string hint = didYouMean(name, names);
  throw UserError(
      text("unknown setting '{0}'{1}", name, hint.empty() ? "; known are " + llvm::join(names, ", ") : hint));
}

} // namespace

Settings readSettingsFile(const std::string& path, Settings settings) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) throw UserError(text("cannot read {0}: {1}", path, file.getError().message()));
  // LLVM's parser stops without a word at a comment that is not UTF-8.
  const std::string contents = toUtf8((*file)->getBuffer());
  if (contents.find('\0') != std::string::npos) throw UserError(path + " is not UTF-8 text");
  settings.path = path;
  Reader reader({contents, path});
  reader.documents([&](yaml::Node* root) {
    reader.mapping(root, [&](const std::string& key, yaml::Node* value) {
      requireKey(key).read(reader, value, settings);
    });
  });
  return settings;
}

} // namespace cuda_tidy
