#include "engine/support/error.h"
#include "engine/support/path.h"
#include "engine/support/sources.h"
#include "tests/support/builds.h"
#include "tool/project/files.h"
#include "tool/project/project.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::ThrowsMessage;

class Projects : public testing::Test {
protected:
  Projects() {
    writeToolkit(scratch, "../cuda/include", 12040);
    scratch.write(".git/HEAD", "");
  }

  /// Returns the requested files.
  std::vector<std::string> load(const std::vector<std::string>& paths = {""}, ProjectOptions options = {}) {
    for (const std::string& path : paths) options.paths.push_back(scratch.path(path));
    options.cudaPath = scratch.path("../cuda");
    project = loadProject(options, sources = Sources(unsaved));
    std::vector<std::string> files;
    for (const ProjectUnit& unit : project.units)
      if (unit.requested) files.push_back(unit.command.file.substr(scratch.path().size() + 1));
    return files;
  }

  void writeDatabase(const std::vector<std::pair<std::string, std::string>>& commands) {
    std::vector<std::string> entries;
    for (const auto& [file, command] : commands) entries.push_back(databaseEntry(scratch, file, command));
    scratch.write("build/debug/compile_commands.json", "[" + llvm::join(entries, ",") + "]");
  }

  ProjectUnit& unit(const std::string& file) {
    for (ProjectUnit& candidate : project.units)
      if (candidate.command.file == scratch.path(file)) return candidate;
    throw std::runtime_error("no unit for " + file);
  }

  void expectError(const std::string& message, const std::vector<std::string>& paths = {""},
                   const ProjectOptions& options = {}) {
    EXPECT_THAT([&] { load(paths, options); }, ThrowsMessage<UserError>(HasSubstr(message)));
  }

  Scratch scratch;
  UnsavedFiles unsaved;
  Sources sources;
  Project project;
};

TEST_F(Projects, WithoutADatabaseTheFilesThatUseCudaAreRequested) {
  for (const char* file : {"a.cu", "plain.cpp", ".hidden/b.cu", "build/b.cu", "out/CMakeCache.txt",
                           "out/b.cu", "env/pyvenv.cfg", "env/b.cu", "unused.h"})
    scratch.write(file, "");
  scratch.write("with space.c", "\xEF\xBB\xBF#include \"cuda.h\"\r\n");
  scratch.write("cuda.h", "// caf\xE9\r\n#include <cuda_runtime.h>\r\n");
  scratch.write("other/cuda.h", "#include <cuda_fp16.h>\n");
  scratch.write("other/local.c",
                "#include \"cuda.h\"\n/*\n#include <cublas_v2.h>\n*/\n#if 0\n#include <nccl.h>\n#endif\n");
  scratch.write("indirect.cpp", "#include <library.h>\nvoid f() { cudaSetDevice(0); }");
  EXPECT_THAT(load(), ElementsAre("a.cu", "indirect.cpp", "with space.c"));
  EXPECT_TRUE(unit("a.cu").command.guessed);
  EXPECT_FALSE(unit("plain.cpp").usesCuda);
}

TEST_F(Projects, HeadersAreFoundInTheTreeButNeverShadowTheSystems) {
  scratch.write(
      "src/deep/a.cu",
      "#include <lib/model.h>\n#include \"util.h\"\n#include <stdio.h>\n#include \"cuda_runtime.h\"\n");
  for (const char* file :
       {"include/lib/model.h", "src/common/util.h", "far/util.h", "windows/stdio.h", "stubs/cuda_runtime.h"})
    scratch.write(file, "");
  load({"src/deep/a.cu"});
  EXPECT_THAT(unit("src/deep/a.cu").command.parseFlags,
              ElementsAre("-std=gnu++17", "-idirafter" + scratch.path("include"),
                          "-iquote" + scratch.path("src/common")));
}

TEST_F(Projects, AnIncludedSourceIsReadThroughItsIncluderUnlessItIsAProgram) {
  scratch.write("part.cu", "int domain();");
  scratch.write("train.cu", "#include \"part.cu\"\nint main () {}");
  scratch.write("test.cu", "#include \"train.cu\"\n");
  scratch.write("ping.cu", "#include \"pong.cu\"\n");
  scratch.write("pong.cu", "#include \"ping.cu\"\n");
  EXPECT_THAT(load(), ElementsAre("pong.cu", "test.cu", "train.cu"));
  EXPECT_THAT(load({"part.cu"}), ElementsAre("train.cu"));
}

TEST_F(Projects, AHeaderIsParsedAloneOnlyIfNothingIncludesIt) {
  scratch.write("a.cu", "#include \"used.cuh\"\n");
  scratch.write("outer.cuh", "#include \"inner.cuh\"\n");
  for (const char* file : {"include/used.cuh", "inner.cuh", "plain.h"}) scratch.write(file, "");
  EXPECT_THAT(load(), ElementsAre("a.cu", "outer.cuh"));
  EXPECT_THAT(load({"include/used.cuh"}), ElementsAre("a.cu"));
  EXPECT_THAT(load({"plain.h"}), ElementsAre("plain.h"));
  EXPECT_EQ(unit("plain.h").command.language, Language::Cuda);
}

TEST_F(Projects, FlagsReplaceTheDatabaseAndMayNameTheSources) {
  scratch.write("a.cu", "");
  scratch.write("b.cu", "");
  scratch.write("compile_commands.json", "broken");
  EXPECT_THAT(load({}, {.flags = {{"nvcc", "-DA", scratch.path("b.cu")}}, .extraArguments = {"-DB"}}),
              ElementsAre("b.cu"));
  EXPECT_THAT(unit("b.cu").command.parseFlags, ElementsAre("-std=gnu++17", "-DA", "-DB"));
  EXPECT_FALSE(unit("b.cu").command.guessed);
}

TEST_F(Projects, OtherUnitsOfADatabaseAreScannedOnDemand) {
  scratch.write("a.cu", "");
  scratch.write("b.cpp", "#include <b.h>\n");
  scratch.write("include/b.h", "#include <cuda.h>\n");
  writeDatabase({{"a.cu", "nvcc -c a.cu"}, {"b.cpp", "g++ -Iinclude -c b.cpp"}});
  EXPECT_THAT(load({"a.cu"}), ElementsAre("a.cu"));
  EXPECT_FALSE(unit("b.cpp").scanned);
  scanUnits(&unit("b.cpp"), sources);
  EXPECT_TRUE(unit("b.cpp").usesCuda);
  EXPECT_THAT(unit("b.cpp").includes, ElementsAre(scratch.path("include/b.h")));
  EXPECT_THAT(load({"include/b.h"}), ElementsAre("b.cpp"));
  EXPECT_THAT(load({}, {.database = scratch.path("build/debug")}), ElementsAre("a.cu", "b.cpp"));
  EXPECT_THAT(project.paths, ElementsAre(scratch.path()));
}

TEST_F(Projects, AFileHasAUnitForEachWayThatItParses) {
  scratch.write("a.cu", "");
  writeDatabase({{"a.cu", "nvcc -DA -arch=sm_80"},
                 {"./a.cu", "nvcc -DA -arch=sm_90"},
                 {"a.cu", "nvcc -DB"},
                 {"a.cu", "nvcc -DB"}});
  EXPECT_THAT(load(), ElementsAre("a.cu", "a.cu"));
  EXPECT_THAT(project.units[0].command.twins, SizeIs(1));
  EXPECT_THAT(project.units[1].command.twins, IsEmpty());
}

TEST_F(Projects, AnUnlistedFileBorrowsTheNearestFlagsWhenNamed) {
  for (const char* file : {"far/a.cu", "near/b.cu", "near/new.cu"}) scratch.write(file, "");
  writeDatabase({{"far/a.cu", "nvcc -DFAR"}, {"near/b.cu", "nvcc -DNEAR"}});
  EXPECT_THAT(load(), ElementsAre("far/a.cu", "near/b.cu"));
  EXPECT_THAT(project.notices, ElementsAre(HasSubstr("new.cu")));
  unsaved[scratch.path("near/unsaved.cu")] = "";
  EXPECT_THAT(load({"near/new.cu", "near/unsaved.cu"}), ElementsAre("near/new.cu", "near/unsaved.cu"));
  EXPECT_THAT(unit("near/new.cu").command.parseFlags, Contains("-DNEAR"));
  EXPECT_TRUE(unit("near/new.cu").command.guessed);
}

TEST_F(Projects, AnArgumentListIsReadAsItIs) {
  scratch.write("a.cu", "");
  scratch.write("compile_commands.json",
                "\xEF\xBB\xBF"
                R"([{"directory": ".", "file": "a.cu", "arguments": ["nvcc", "-DA=b c", "-DB=)"
                "\xE9"
                R"("]}])");
  EXPECT_THAT(load(), ElementsAre("a.cu"));
  EXPECT_THAT(unit("a.cu").command.parseFlags, Contains("-DA=b c"));
}

TEST_F(Projects, ABrokenDatabaseIsAnErrorThatNamesTheFault) {
  scratch.write("a.cu", "");
  const std::vector<std::pair<std::string, std::string>> cases{
      {" \n", "the file is empty"},
      {R"([{"directory": "/", "fi)", "truncated"},
      {"{}", "does not hold a JSON list"},
      {"[1]", "entry 1 is not an object"},
      {std::string(100'000, '[') + std::string(100'000, ']'), "malformed"},
      {R"([{"file": "a\\" "b"}])", "entry 1 is not JSON"},
      {R"([{"directory": "/", "file": "a.cu", "command": "nvcc -D\"],\""}] [])", "more text follows"},
      {R"([{"directory": "/", "file": 1, "command": "nvcc"}])", "no \"file\" string"},
      {R"([{"directory": "/", "file": "a.cu", "command": ["nvcc"]}])", "neither"},
      {R"([{"directory": "/", "file": "a.cu", "arguments": ["nvcc", 1]}])", "not a string"}};
  for (const auto& [json, message] : cases) {
    scratch.write("compile_commands.json", json);
    expectError(message);
  }
}

TEST_F(Projects, EntriesForMissingFilesAreNoticed) {
  scratch.write("a.cu", "");
  writeDatabase({{"a.cu", "nvcc"}, {"deleted.cu", "nvcc"}, {"/tmp/tmpxft_1_a.cudafe1.cpp", "gcc"}});
  EXPECT_THAT(load(), ElementsAre("a.cu"));
  EXPECT_THAT(project.notices, ElementsAre(testing::EndsWith("gone: deleted.cu")));

  writeDatabase({{"C:\\src\\a.cu", "nvcc.exe -Xcompiler /MD"}, {"/elsewhere/a.cu", "nvcc"}});
  EXPECT_THAT(load(), ElementsAre("a.cu"));
  EXPECT_THAT(project.notices, ElementsAre(HasSubstr("not on this machine")));
  expectError("not on this machine", {""}, {.database = scratch.path("build/debug")});

  writeDatabase({});
  EXPECT_THAT(load(), ElementsAre("a.cu"));
  expectError("lists no C, C++ or CUDA file", {""}, {.database = scratch.path("build/debug")});
}

TEST_F(Projects, CachedPathsAreCanonical) {
  scratch.write("a/b/c.h", "");
  std::filesystem::create_symlink("a/b", scratch.path("link"));
  PathCache paths;
  for (const char* path :
       {"", ".", "a//b/", "link", "link/..", "link/../b/.", "gone/x", "gone/../a", "/", "/.."})
    EXPECT_EQ(paths.folder(path, scratch.path()), canonicalPath(path, scratch.path())) << path;
  EXPECT_EQ(paths.file("link/c.h", scratch.path()), scratch.path("a/b/c.h"));
  EXPECT_EQ(paths.file("link", scratch.path()), "");
}

TEST_F(Projects, SymlinkLoopsEnd) {
  scratch.write("src/a.cu", "#include \"loop.h\"\n#include \"up/src/a.cu\"\n");
  std::filesystem::create_symlink("..", scratch.path("src/up"));
  std::filesystem::create_symlink("loop.h", scratch.path("src/loop.h"));
  std::filesystem::create_symlink("loop.cu", scratch.path("loop.cu"));
  std::filesystem::create_symlink("src/a.cu", scratch.path("alias.cu"));
  EXPECT_THAT(load(), ElementsAre("src/a.cu"));
  expectError("symbolic links", {"loop.cu"});
}

TEST_F(Projects, NothingToLintIsAnErrorButANamedPlainFileIsClean) {
  scratch.write("plain.cpp", "#include \"plain.h\"\n");
  scratch.write("plain.h", "");
  expectError("nothing to lint");
  expectError("cannot read", {"missing.cu"});
  expectError("no compile_commands.json", {""}, {.database = scratch.path("build")});
  EXPECT_THAT(load({"plain.cpp", "plain.h"}), IsEmpty());
}

} // namespace
} // namespace cuda_tidy
