#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ChangedSince : public testing::Test {
protected:
  ChangedSince() {
    scratch.write("src/a.cu", "#include \"outer.cuh\"\nvoid a(void* p) { cudaFree(p); }\n");
    scratch.write("src/b.cu", "void b(void* p) { cudaFree(p); }\n");
    scratch.write("src/outer.cuh", "#include \"inner.cuh\"\n");
    scratch.write("src/inner.cuh", "\n");
    git({"init", "--initial-branch=main"});
    commit();
  }
  void git(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.com"});
    const Outcome outcome = scratch.execute(arguments, {"GIT_CONFIG_GLOBAL=/dev/null"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  void commit() const {
    git({"add", "."});
    git({"commit", "-m", "change"});
  }
  Scratch scratch;
};

TEST_F(ChangedSince, NothingChangedIsClean) {
  scratch.write("README", "text");
  EXPECT_EQ(scratch.run({"--changed-since=HEAD"}).status, 0);
  EXPECT_THAT(scratch.findings({"--changed-since=HEAD"}), IsEmpty());
}

TEST_F(ChangedSince, LintsTheIncludersOfADeletedHeader) {
  std::filesystem::remove(scratch.path("src/inner.cuh"));
  EXPECT_THAT(scratch.findings({"--changed-since=HEAD"}),
              testing::Contains("src/outer.cuh:1 incomplete-analysis"));
}

TEST_F(ChangedSince, RunsNoFilterOrHookOfTheRepositoryOrItsSubmodules) {
  scratch.write("src/module/c.cu", "void c(void* p) { cudaFree(p); }\n");
  scratch.write(".gitmodules", "[submodule \"module\"]\npath = src/module\nurl = ./module\n");
  for (const std::string root : {"src/module", "."}) {
    scratch.write(root + "/.gitattributes", "*.cu filter=a=b\n");
    git({"-C", root, "init"});
    git({"-C", root, "add", "."});
    git({"-C", root, "commit", "-m", "change"});
  }
  for (const std::string root : {"src/module", "."}) {
    git({"-C", root, "config", "filter.a=b.clean", "touch '" + scratch.path("ran") + "'; cat"});
    git({"-C", root, "config", "filter.a=b.required", "true"});
    scratch.write(root + "/.git/hooks/post-index-change", "#!/bin/sh\ntouch '" + scratch.path("ran") + "'\n");
    std::filesystem::permissions(scratch.path(root + "/.git/hooks/post-index-change"),
                                 std::filesystem::perms::owner_all);
  }
  scratch.write("src/b.cu", "void d(void* p) { cudaFree(p); }\n");
  scratch.write("src/module/c.cu", "void e(void* p) { cudaFree(p); }\n");
  EXPECT_THAT(scratch.findings({"--changed-since=HEAD"}),
              ElementsAre("src/b.cu:1 unchecked-call", "src/module/c.cu:1 unchecked-call"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("ran")));
}

TEST_F(ChangedSince, LintsTheIncludersOfAHeader) {
  scratch.write("src/inner.cuh", "// changed\n");
  EXPECT_THAT(scratch.findings({"--changed-since=HEAD"}), ElementsAre("src/a.cu:2 unchecked-call"));
}

TEST_F(ChangedSince, LintsUntrackedFilesOfAnyName) {
  scratch.write("src/new \"\xC3\xA9\".cu", "void c(void* p) { cudaFree(p); }\n");
  EXPECT_THAT(scratch.findings({"--changed-since=HEAD"}),
              ElementsAre("src/new \"\xC3\xA9\".cu:1 unchecked-call"));
}

TEST_F(ChangedSince, NewSettingsAffectEveryFileBelowThem) {
  scratch.write(".cuda-tidy", "launch-check: immediate\n");
  EXPECT_EQ(scratch.findings({"--changed-since=HEAD"}).size(), 2U);
}

TEST_F(ChangedSince, IgnoresWhatTheOtherBranchDidSince) {
  git({"branch", "topic"});
  scratch.write("src/inner.cuh", "// on main\n");
  commit();
  git({"checkout", "topic"});
  scratch.write("src/b.cu", "\n" + scratch.read("src/b.cu"));
  commit();
  EXPECT_THAT(scratch.findings({"--changed-since=main"}), ElementsAre("src/b.cu:2 unchecked-call"));
}

TEST_F(ChangedSince, ABadRevisionIsAnError) {
  for (const std::string revision : {"no-such-branch", "--output=file"}) {
    const Outcome outcome = scratch.run({"--changed-since=" + revision});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(revision));
  }
}

TEST_F(ChangedSince, CodeHostsGetPathsFromTheTopOfTheRepository) {
  const Outcome outcome = scratch.execute({"env", "-C", "src", CUDA_TIDY_BINARY, "--format=github", "b.cu"});
  EXPECT_THAT(outcome.out, HasSubstr("file=src/b.cu,"));
}

} // namespace
} // namespace cuda_tidy
