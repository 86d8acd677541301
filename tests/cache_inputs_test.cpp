// What changes a parse from outside the project's files must change a cached result too.

#include "engine/support/text.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

using testing::HasSubstr;
using testing::Not;

class CacheInputs : public testing::Test {
protected:
  /// What a run on a.cu prints, which must be the same without the cache.
  std::string lint(const std::vector<std::string>& environment = {},
                   const std::vector<std::string>& flags = {}) {
    const auto run = [&](const char* cache) {
      std::vector<std::string> arguments{cache, "-q", "a.cu", "--"};
      llvm::append_range(arguments, flags);
      return scratch.run(arguments, environment).out;
    };
    const std::string cached = run("--cache-dir=../100%cache");
    EXPECT_EQ(cached, run("--no-cache"));
    return cached;
  }

  /// Edits a.cu until its library headers are precompiled, ending with `source`.
  std::string lintAfterEdits(const std::string& earlier, const std::string& source,
                             const std::vector<std::string>& flags) {
    for (int edit = 0; edit < 3; ++edit) {
      scratch.write("a.cu", earlier + std::string(edit, '\n'));
      lint({}, flags);
    }
    scratch.write("a.cu", source);
    return lint({}, flags);
  }

  Scratch scratch;
};

constexpr const char* byLevel = "#include <level.h>\nvoid f(void* p) { if (LEVEL) cudaFree(p); }\n";

TEST_F(CacheInputs, FoldersInTheEnvironment) {
  scratch.write("a.cu", byLevel);
  for (const int level : {0, 1})
    scratch.write(text("../level{0}/level.h", level), text("#define LEVEL {0}\n", level));
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    EXPECT_EQ(lint({text("{0}=../level0", variable)}), "");
    EXPECT_THAT(lint({text("{0}=../level1", variable)}), HasSubstr("unchecked-call"));
  }
  EXPECT_FALSE(std::filesystem::is_empty(scratch.path("../100%cache")));
}

TEST_F(CacheInputs, ANewerLibraryOfTheHostCompiler) {
  scratch.write("a.c", "");
  scratch.write("a.cu", "void f(void* p) { if (__GNUC__ == 98) cudaFree(p); }\n");
  scratch.write("../gcc/bin/g++", "");
  for (const int version : {97, 98}) {
    scratch.write(text("../gcc/lib/gcc/x86_64-linux-gnu/{0}/crtbegin.o", version), "");
    scratch.write(text("../gcc/include/c++/{0}/.keep", version), "");
    EXPECT_EQ(llvm::StringRef(lint({}, {"-ccbin=../gcc/bin/g++"})).contains("unchecked-call"), version == 98);
  }
}

TEST_F(CacheInputs, WhatIsInForceAtAnInclude) {
  scratch.write("../library/thrust/record.h",
                "#pragma once\nnamespace lib { struct Record { char tag; Field value; }; }\n");
  scratch.write("../library/thrust/field.h", "#pragma once\nusing Field = long;\n");
  const std::vector<std::string> flags{"-isystem", "../library"};
  const auto source = [](const char* before) {
    return text(
        "#include <thrust/field.h>\n{0}\n#include <thrust/record.h>\nvoid f(void* p) {{ if (sizeof(lib::Record) != 16) cudaFree(p); }\n",
        before);
  };
  EXPECT_THAT(lintAfterEdits(source(""), source("#pragma pack(1)"), flags), HasSubstr("unchecked-call"));
  EXPECT_THAT(lintAfterEdits(source(""), source("#define Field char"), flags), HasSubstr("unchecked-call"));
}

TEST_F(CacheInputs, AProjectHeaderThatHidesOneOfTheToolkits) {
  const std::string source = "#include <cublas_v2.h>\n#ifdef OWN\nvoid f(void* p) { cudaFree(p); }\n#endif\n";
  scratch.write("include/.keep", "");
  EXPECT_THAT(lintAfterEdits(source, source, {"-Iinclude"}), Not(HasSubstr("unchecked-call")));
  scratch.write("include/cuda_fp16.h", "#define OWN\n#include_next <cuda_fp16.h>\n");
  EXPECT_THAT(lint({}, {"-Iinclude"}), HasSubstr("unchecked-call"));
}

} // namespace
} // namespace cuda_tidy
