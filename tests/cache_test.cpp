#include "tests/support/builds.h"
#include "tests/support/marks.h"
#include "tool/run/serialization.h"

#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <thread>

namespace cuda_tidy {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(CacheKeys, LeaveOutPadding) {
  const auto keyWithPadding = [](int filler, char suffix) {
    std::vector<Architecture> targets(1);
    std::memset(static_cast<void*>(targets.data()), filler, sizeof(Architecture));
    targets[0].capability = 90;
    targets[0].suffix = suffix;
    return keyOf(targets);
  };
  EXPECT_EQ(keyWithPadding(0, 'a'), keyWithPadding(0xff, 'a'));
  EXPECT_NE(keyWithPadding(0, 'a'), keyWithPadding(0, 'f'));
}
using testing::UnorderedElementsAreArray;

constexpr const char* cacheOption = "--cache-dir=../cache";

/// A project whose findings depend on its sources, a header, a symlink, its flags and its settings.
class Caching : public testing::Test {
protected:
  static constexpr int fileCount = 3;

  Caching() {
    for (int file = 0; file < fileCount; ++file) writeSource(file, 1);
    writeHeader("late/level.h", 1);
    scratch.write("early/.keep", "");
    for (const int mode : {0, 1}) scratch.write(text("mode{0}.h", mode), text("#define MODE {0}\n", mode));
    retarget(0);
    writeDatabase(0);
  }

  /// Every `number` gives a file of the same size.
  void writeSource(int file, int number) {
    scratch.write(text("f{0}.cu", file), text(R"(#include <level.h>
#include "mode.h"
void own{0}(void* p) {{ if ({1} % 2) cudaFree(p); }
void level{0}(void* p) {{ if (LEVEL > {0}) cudaFree(p); }
void mode{0}(void* p) {{ if (MODE) cudaFree(p); }
void flag{0}(void* p) {{ if (FLAG == {0}) cudaFree(p); }
)",
                                              file, number));
  }

  void writeHeader(const std::string& path, int level) {
    scratch.write(
        path, text("#define LEVEL {0}\ninline void drop(void* p) {{ if ({0} % 2) cudaFree(p); }\n", level));
  }

  void retarget(int mode) {
    fs::remove(scratch.path("mode.h"));
    fs::create_symlink(text("mode{0}.h", mode), scratch.path("mode.h"));
  }

  void writeDatabase(int flag) {
    std::vector<std::string> entries;
    for (int file = 0; file < fileCount; ++file)
      entries.push_back(databaseEntry(scratch, text("f{0}.cu", file),
                                      text("nvcc -Iearly -Ilate -DFLAG={0} -c f{1}.cu", flag, file)));
    scratch.write("compile_commands.json", "[" + llvm::join(entries, ",") + "]");
  }

  [[nodiscard]] std::string report(const std::string& option = cacheOption,
                                   const std::string& jobs = "-j2") const {
    const Outcome outcome = scratch.run({"--format=json", option, jobs});
    EXPECT_LT(outcome.status, 2) << outcome.err;
    return outcome.out;
  }
  [[nodiscard]] std::string freshReport() const { return report("--no-cache"); }

  [[nodiscard]] std::map<fs::path, fs::file_time_type> entries() const {
    std::map<fs::path, fs::file_time_type> found;
    for (const auto& entry : fs::directory_iterator(scratch.path("../cache")))
      if (entry.path().filename().string().starts_with("llvmcache-"))
        found[entry.path()] = entry.last_write_time();
    return found;
  }

  Scratch scratch;
};

TEST_F(Caching, RandomEditsGiveTheFindingsOfAFreshRun) {
  std::mt19937 random(6); // NOLINT(bugprone-random-generator-seed): the test must repeat
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const std::array<std::function<void()>, 7> edits{
      [&] { writeSource(below(fileCount), below(10)); },
      [&] { writeHeader("late/level.h", below(4)); },
      [&] { writeHeader("early/level.h", below(4)); },
      [&] { fs::remove(scratch.path("early/level.h")); },
      [&] { retarget(below(2)); },
      [&] { writeDatabase(below(fileCount)); },
      [&] { scratch.write(".cuda-tidy", below(2) == 0 ? "" : "exclude: [f1.cu]\n"); }};
  std::set<std::string> reports{report()};
  for (int round = 0; round < 14; ++round) {
    edits.at(round % edits.size())();
    edits.at(below(edits.size()))();
    const std::string fresh = freshReport();
    ASSERT_EQ(report(), fresh) << "round " << round;
    reports.insert(fresh);
  }
  EXPECT_GT(reports.size(), 7U);
}

TEST_F(Caching, AnEditThatKeepsSizeAndTimeIsSeen) {
  // Only files that have rested for a while are trusted by their status.
  std::this_thread::sleep_for(std::chrono::seconds(3));
  const std::string before = report();
  const fs::file_time_type time = fs::last_write_time(scratch.path("late/level.h"));
  writeHeader("late/level.h", 2);
  fs::last_write_time(scratch.path("late/level.h"), time);
  std::this_thread::sleep_for(std::chrono::seconds(3));
  EXPECT_NE(report(), before);
  EXPECT_EQ(report(), freshReport());
}

TEST_F(Caching, AFreshCheckoutParsesNothing) {
  const std::string before = report();
  const auto written = entries();
  fs::rename(scratch.path(), scratch.path("../old"));
  fs::copy(fs::path(scratch.path()).parent_path() / "old", scratch.path(),
           fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  EXPECT_EQ(report(), before);
  EXPECT_EQ(entries(), written);
}

TEST_F(Caching, ColdWarmAndAnyNumberOfJobsAgree) {
  const std::string fresh = report("--no-cache", "-j1");
  EXPECT_THAT(fresh, HasSubstr("unchecked-call"));
  EXPECT_EQ(report(cacheOption, "-j8"), fresh);
  EXPECT_EQ(report(cacheOption, "-j1"), fresh);
}

TEST_F(Caching, DamagedEntriesAreAbsent) {
  const std::string before = report();
  const std::array<std::function<void(std::string&)>, 3> damages{
      [](std::string& bytes) { bytes.resize(bytes.size() / 2); }, [](std::string& bytes) { bytes.clear(); },
      [](std::string& bytes) { bytes[bytes.size() / 2] ^= 1; }};
  for (const auto& damage : damages) {
    for (const auto& [path, time] : entries()) {
      const std::string name = "../cache/" + path.filename().string();
      std::string bytes = scratch.read(name);
      if (!bytes.empty()) damage(bytes);
      scratch.write(name, bytes);
    }
    EXPECT_EQ(report(), before);
  }
}

TEST_F(Caching, ConcurrentAndKilledRunsDoNoHarm) {
  const std::string fresh = freshReport();
  const Outcome outcome = scratch.execute({"bash", "-c", R"(
    for delay in 0.05 0.2 0.5; do timeout -s KILL $delay "$@" >/dev/null & done
    for run in 1 2 3; do "$@" >../report$run & done
    wait)",
                                           "-", CUDA_TIDY_BINARY, "--format=json", cacheOption});
  for (const int run : {1, 2, 3}) EXPECT_EQ(scratch.read(text("../report{0}", run)), fresh) << outcome.err;
  EXPECT_EQ(report(), fresh);
}

TEST_F(Caching, AnUnusableFolderOnlyCostsTime) {
  const std::string fresh = freshReport();
  EXPECT_EQ(report("--cache-dir=f0.cu"), fresh);
  // Not even root can write there.
  EXPECT_EQ(report("--cache-dir=/proc/self"), fresh);
  const Outcome full = scratch.execute({"bash", "-c", "ulimit -f 64; trap '' XFSZ; \"$@\" | cat", "-",
                                        CUDA_TIDY_BINARY, "--format=json", cacheOption});
  EXPECT_EQ(full.out, fresh) << full.err;
}

TEST_F(Caching, TheSizeLimitHolds) {
  const Outcome outcome = scratch.run({"--format=json", cacheOption}, {"CUDA_TIDY_CACHE_MIB=1"});
  uintmax_t bytes = 0;
  for (const auto& [path, time] : entries()) bytes += fs::file_size(path);
  EXPECT_LE(bytes, 1U << 20);
  EXPECT_EQ(report(), outcome.out);
  const Outcome refused = scratch.run({"--cache-dir=../other"}, {"CUDA_TIDY_CACHE_MIB=lots"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("CUDA_TIDY_CACHE_MIB"));
}

/// Ordinary files make a precompiled header worth having, and it must not change what the odd one means.
class Precompiling : public testing::Test {
protected:
  Precompiling() {
    // The name makes it look slow to parse.
    scratch.write("../system/boost/lib.h", R"(#pragma once
#ifdef LIB_ON
#define LIB_MODE 1
#elif LIB_LEVEL > 1
#define LIB_MODE 2
#else
#define LIB_MODE 0
#endif
#define LIB_VERSION 3
inline int libFunction() { return 0; }
)");
    scratch.write("first.h", "#pragma once\n#include <boost/lib.h>\n");
    for (int file = 0; file < 4; ++file) scratch.write(text("usual{0}.cu", file), "#include \"first.h\"\n");
  }

  void write(const std::string& file, const std::string& source) {
    scratch.write(file, source);
    marks[file] = markedFindings(file, source);
  }

  /// Has every file start with `lines`, so that they would be worth precompiling too.
  void startAllWith(const std::string& lines) {
    for (int file = 0; file < 4; ++file) scratch.write(text("usual{0}.cu", file), lines);
  }

  void expectMarkedFindings(const std::string& source) {
    write("odd.cu", source);
    std::vector<std::string> expected;
    for (const auto& [file, findings] : marks) llvm::append_range(expected, findings);
    EXPECT_THAT(scratch.findings({cacheOption, ".", "--", "-isystem", scratch.path("../system")}),
                UnorderedElementsAreArray(expected))
        << source;
  }

  /// A line that is a finding if `condition` holds, which it is expected to.
  static std::string holds(const std::string& condition) {
    return "void probe(void* p) { if (" + condition + ") cudaFree(p); } // expect: unchecked-call\n";
  }

  Scratch scratch;
  std::map<std::string, std::vector<std::string>> marks;
};

TEST_F(Precompiling, AMacroBeforeAnIncludeStillConfiguresIt) {
  expectMarkedFindings("#include <boost/lib.h>\n" + holds("LIB_MODE == 0"));
  expectMarkedFindings("#define LIB_ON\n#include <boost/lib.h>\n" + holds("LIB_MODE == 1"));
  expectMarkedFindings("#define LIB_LEVEL 2\n#include \"first.h\"\n" + holds("LIB_MODE == 2"));
}

TEST_F(Precompiling, AHeadersMacroIsUndefinedBeforeItsInclude) {
  for (const char* test : {"#ifdef LIB_VERSION", "#if LIB_VERSION > 2", "#if 0\n#elif defined(LIB_VERSION)"})
    expectMarkedFindings(
        text("{0}\n#define EARLY 1\n#else\n#define EARLY 0\n#endif\n#include <boost/lib.h>\n", test) +
        holds("!EARLY"));
}

TEST_F(Precompiling, AHeadersNamesAreFreeBeforeItsInclude) {
  expectMarkedFindings("const int LIB_VERSION = 1;\n#include <boost/lib.h>\n");
  expectMarkedFindings(
      "#define libFunction renamed\n#include <boost/lib.h>\nint use() { return renamed(); }\n");
}

TEST_F(Precompiling, ARemovedIncludeIsGone) {
  const std::string use = "int use() { return libFunction(); }";
  expectMarkedFindings("#include <boost/lib.h>\n" + use + "\n");
  expectMarkedFindings(use + " // expect: incomplete-analysis\n");
  expectMarkedFindings("#if 0\n#include <boost/lib.h>\n#endif\n" + use + " // expect: incomplete-analysis\n");
}

TEST_F(Precompiling, AProjectHeaderIsConfiguredByWhatPrecedesIt) {
  write(
      "width.h",
      "#pragma once\n#include \"first.h\"\n#ifndef WIDTH\n#define WIDTH 1\n#endif\nconst int width = WIDTH;\n");
  write("wide.h", "#pragma once\n#define WIDTH 3\n");
  startAllWith("#include \"width.h\"\n");
  expectMarkedFindings("#include \"width.h\"\n" + holds("width == 1"));
  expectMarkedFindings("#define WIDTH 2\n#include \"width.h\"\n" + holds("width == 2"));
  expectMarkedFindings("#include \"wide.h\"\n#include \"width.h\"\n" + holds("width == 3"));
}

TEST_F(Precompiling, AProjectHeaderTakesTheScopeOfItsInclude) {
  write("scoped.h", "#pragma once\nconst int answer = 1;\nint twin(int);\n");
  startAllWith("#include \"first.h\"\n#include \"scoped.h\"\n");
  expectMarkedFindings(
      "#include \"first.h\"\nnamespace inner {\n#include \"scoped.h\"\n}\nconst int answer = 2;\n" +
      holds("inner::answer != answer"));
  expectMarkedFindings("#include \"first.h\"\nextern \"C\" {\n#include \"scoped.h\"\nint twin(int);\n}\n" +
                       holds("answer"));
}

TEST_F(Precompiling, AnUnguardedHeaderCountsEachTime) {
  write("again.h", "#ifdef ONCE\n#define TWICE 1\n#endif\n#define ONCE\n");
  startAllWith("#include \"first.h\"\n#include \"again.h\"\n");
  expectMarkedFindings("#include \"first.h\"\n#include \"again.h\"\nconst int TWICE = 0;\n" +
                       holds("!TWICE"));
  expectMarkedFindings("#include \"first.h\"\n#include \"again.h\"\n#include \"again.h\"\n" + holds("TWICE"));
}

TEST_F(Precompiling, FindingsInAProjectHeaderFollowItsEdits) {
  const std::string lines = "#include \"first.h\"\n#include \"shared.h\"\n";
  startAllWith(lines);
  write("shared.h", "#pragma once\ninline " + holds("LIB_VERSION == 3"));
  expectMarkedFindings(lines);
  write("shared.h", "#pragma once\n\n\ninline " + holds("LIB_VERSION != 0"));
  expectMarkedFindings(lines);
  write("shared.h", "#pragma once\ninline float* make() { float* p; return cudaMalloc(&p, 4) ? 0 : p; }\n");
  expectMarkedFindings(
      lines + "float* use(float* p) { *(p = make()) = 1; return p; } // expect: device-pointer-on-host\n");
}

} // namespace
} // namespace cuda_tidy
