#include "engine/frontend/compiler.h"

#include "engine/support/embedded.h"
#include "engine/support/error.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/BuryPointer.h>

#include <cstdlib>

namespace cuda_tidy {

EmbeddedFiles builtinHeaders();
EmbeddedFiles nvccPrelude();
EmbeddedFiles openMpHeader();

namespace {

using namespace clang;

/// Where the files compiled into the tool appear to Clang.
constexpr const char* builtinFolder = "/cuda-tidy-builtin/include";
constexpr const char* preludeFile = "/cuda-tidy-builtin/nvcc_prelude.cuh";
constexpr const char* precompiledFile = "/cuda-tidy-builtin/libraries.pch";

IntrusiveRefCntPtr<llvm::vfs::FileSystem> withEmbeddedFiles(const CompilerInput& input) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto add = [&](const Twine& path, StringRef text) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text, "", /*RequiresNullTerminator=*/false));
  };
  for (const EmbeddedFile& file : builtinHeaders()) add(Twine(builtinFolder) + "/" + file.name, file.text);
  add(Twine(builtinFolder) + "/omp.h", openMpHeader().front().text);
  add(preludeFile, nvccPrelude().front().text);
  add(hoistedFile, input.hoisted);
  add(precompiledFile, input.precompiled);
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(input.disk);
  both->pushOverlay(std::move(memory));
  return both;
}

void speakNvcc(CompilerInvocation& invocation, const CompilerInput& input) {
  // The driver is not told of CUDA, since it would add Clang's own CUDA headers.
  LangOptions& language = invocation.getLangOpts();
  language.CUDA = true;
  language.CUDAHostDeviceConstexpr = false;
  language.GPURelocatableDeviceCode = true;
  // Lets kernels call any function: the prelude leaves __device__ functions unmarked.
  language.HIPStdPar = true;
  // From 9.2, a launch is configured by __cudaPushCallConfiguration.
  invocation.getTargetOpts().SDKVersion = llvm::VersionTuple(12);
  std::vector<std::string>& forced = invocation.getPreprocessorOpts().Includes;
  if (input.precompiled.empty()) forced.insert(forced.begin(), preludeFile);
}

} // namespace

CompilerInstance& makeCompiler(const CompilerInput& input, DiagnosticConsumer& diagnostics) {
  const Dialect& dialect = input.dialect;
  std::vector<const char*> arguments{"/usr/bin/clang",
                                     "--no-default-config",
                                     "-fsyntax-only",
                                     "-nobuiltininc",
                                     "-Wno-everything",
                                     "-ferror-limit=0",
                                     "-fno-spell-checking",
                                     "-x",
                                     dialect.language == Language::C ? "c" : "c++"};
  if (!input.isPrecompiling)
    for (const std::string& flag : dialect.projectFlags) arguments.push_back(flag.c_str());
  for (const std::string& flag : dialect.libraryFlags) arguments.push_back(flag.c_str());
  arguments.push_back(input.isPrecompiling ? hoistedFile : dialect.file.c_str());

  // Their folders are among the flags, where the cache sees them.
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) unsetenv(variable);
  DiagnosticOptions quiet;
  IgnoringDiagConsumer ignore;
  // What the driver probes, looking for the system's headers, is no input of the file.
  const auto probed = llvm::vfs::getRealFileSystem();
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(
      arguments, {.Diags = CompilerInstance::createDiagnostics(*probed, quiet, &ignore, false),
                  .VFS = probed,
                  .RecoverOnError = true});
  if (!invocation) throw UserError("Clang does not accept the file's flags");

  // Given as a resource folder, Debian's Clang would use its own copy instead.
  std::vector<HeaderSearchOptions::Entry>& folders = invocation->getHeaderSearchOpts().UserEntries;
  if (const auto libc =
          std::ranges::find(folders, frontend::ExternCSystem, &HeaderSearchOptions::Entry::Group);
      libc != folders.end())
    folders.emplace(libc, builtinFolder, frontend::System, /*isFramework=*/false, /*ignoreSysRoot=*/true);
  if (dialect.language == Language::Cuda) speakNvcc(*invocation, input);
  invocation->getLangOpts().RecoveryAST = true;
  invocation->getDiagnosticOpts().ShowCarets = false;
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  invocation->getFrontendOpts().DisableFree = true;
  PreprocessorOptions& preprocessor = invocation->getPreprocessorOpts();
  preprocessor.DisablePragmaDebugCrash = true;
  preprocessor.AllowPCHWithCompilerErrors = true;
  // The cache checks contents, where Clang would check times.
  preprocessor.DisablePCHOrModuleValidation = DisableValidationForModuleKind::All;
  if (!input.precompiled.empty()) preprocessor.ImplicitPCHInclude = precompiledFile;

  auto* compiler = new CompilerInstance(std::move(invocation));
  llvm::BuryPointer(compiler);
  compiler->setVirtualFileSystem(withEmbeddedFiles(input));
  compiler->createDiagnostics(&diagnostics, /*ShouldOwnClient=*/false);
  compiler->getDiagnostics().setSeverity(diag::err_pp_file_not_found, diag::Severity::Error, {});
  return *compiler;
}

void claimLastFolders(CompilerInstance& compiler) {
  for (const HeaderSearchOptions::Entry& entry : compiler.getHeaderSearchOpts().UserEntries)
    for (DirectoryLookup& folder : compiler.getPreprocessor().getHeaderSearchInfo().search_dir_range())
      if (entry.Group == frontend::After && folder.isNormalDir() && folder.getName() == entry.Path)
        folder = DirectoryLookup(*folder.getDirRef(), SrcMgr::C_User, /*isFramework=*/false);
}

} // namespace cuda_tidy
