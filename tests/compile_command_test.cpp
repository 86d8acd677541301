#include "engine/support/error.h"
#include "engine/toolchain/nvcc_options.h"
#include "tests/support/builds.h"
#include "tool/project/commands.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace cuda_tidy {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Commands : public testing::Test {
protected:
  std::optional<CompileCommand> tryRead(const std::string& line, const std::string& file = "a.cu") {
    return CommandReader("", {}).read(splitCommandLine(line), scratch.path(), scratch.path(file));
  }
  CompileCommand read(const std::string& line, const std::string& file = "a.cu") {
    return tryRead(line, file).value();
  }
  std::vector<std::string> flags(const std::string& line, const std::string& file = "a.cu") {
    return read(line, file).parseFlags;
  }
  std::string in(const std::string& flag, const std::string& name) { return flag + scratch.path(name); }

  Scratch scratch;
};

TEST_F(Commands, NvccListsAndSpellingsBecomeClangFlags) {
  scratch.write("pre.h", "");
  EXPECT_THAT(
      flags(
          R"(nvcc -I a,b --include-path "c d" -isystem=external -DA=1,B -D 'C=f(1\,2)' -DS=\"x,y\" -U Z -include pre.h --std c++20)"),
      ElementsAre("-std=gnu++20", "-DA=1", "-DB", "-DC=f(1,2)", "-DS=\"x,y\"", "-UZ", in("-I", "a"),
                  in("-I", "b"), in("-I", "c d"), in("-isystem", "external"), in("-include", "pre.h")));
}

TEST_F(Commands, NvccOptionsDefineTheirMacrosForCudaOnly) {
  const std::string line =
      "nvcc --extended-lambda --expt-relaxed-constexpr -G -G --default-stream per-thread -dc";
  EXPECT_THAT(flags(line),
              ElementsAre("-std=gnu++17", "-D__CUDACC_EXTENDED_LAMBDA__", "-D__CUDACC_RELAXED_CONSTEXPR__",
                          "-D__CUDACC_DEBUG__", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1", "-fgpu-rdc",
                          "-D__CUDACC_RDC__"));
  EXPECT_THAT(flags(line, "a.cpp"), ElementsAre("-std=gnu++17", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"));
}

TEST_F(Commands, HostFlagsThatChangeParsingAreKept) {
  EXPECT_THAT(flags(R"(nvcc -Xcompiler "-fopenmp -DH" -Xcompiler=-fno-exceptions,-O3,-fPIC -funsigned-char)"),
              ElementsAre("-std=gnu++17", "-fopenmp", "-DH", "-fno-exceptions", "-funsigned-char"));
  EXPECT_THAT(flags("cc -std=c++17 -march=native -march=mystery -mmystery", "a.c"),
              ElementsAre("-std=gnu17", "-march=native"));
}

TEST_F(Commands, UnknownAndDangerousFlagsNeverReachTheParser) {
  const std::string hostile =
      " -Xclang -load -Xclang x.so -fplugin=x.so -B bin --config=x.cfg -fpass-plugin=x.so -mllvm -x1 "
      "-include-pch x.pch -include -pch -specs=x -wrapper x -std=mystery --mystery -ftemplate-depth=x -D";
  for (const std::string& line :
       {"clang++" + hostile, "g++" + hostile, "nvcc -Xcompiler '" + hostile + "'",
        std::string("nvcc --mystery=1 -Xptxas -DP -Xlinker -Ix -Xcompiler=/EHsc,/MD -lineinfo -I")})
    EXPECT_THAT(flags(line), ElementsAre("-std=gnu++17")) << line;
}

TEST_F(Commands, APrecompiledHeaderIsReadAsSource) {
  scratch.write("pch.hxx", "");
  scratch.write("only.h.gch", "");
  EXPECT_THAT(
      flags(
          "clang++ -Xclang -include-pch -Xclang pch.hxx.pch -Xclang -include -Xclang pch.hxx -include only.h"),
      ElementsAre("-std=gnu++17", in("-include", "pch.hxx")));
}

TEST_F(Commands, LaunchersAreDropped) {
  for (const char* line :
       {"ccache nvcc -DA", "/usr/bin/sccache distcc nvcc -DA", "cmake -E env X=/y nvcc -DA",
        "cd /x && nvcc -DA && touch -DB", "my-wrapper nvcc -DA"})
    EXPECT_THAT(read(line).arguments, ElementsAre("nvcc", "-DA")) << line;
}

TEST_F(Commands, TheLanguageComesFromTheFlagsAndTheName) {
  EXPECT_EQ(read("nvcc -x cu", "a.cpp").language, Language::Cuda);
  EXPECT_EQ(read("clang++ -xcuda", "a.cc").language, Language::Cuda);
  EXPECT_EQ(read("nvcc", "a.cpp").language, Language::Cxx);
  EXPECT_EQ(read("nvcc", "a.c").language, Language::C);
  EXPECT_EQ(read("g++", "a.c").language, Language::Cxx);
  EXPECT_FALSE(tryRead("gfortran -c a.f90", "a.f90"));
  EXPECT_FALSE(tryRead("nvcc -dlink a.o", "a.o"));
  EXPECT_FALSE(tryRead("g++ -x c++-header a.h", "a.h"));
  EXPECT_FALSE(tryRead("gcc -E -x c++ -D__CUDACC__ -D__NVCC__ a.cu"));
}

TEST_F(Commands, TheTargetShowsInTheOutput) {
  EXPECT_EQ(read("nvcc -c a.cu -o src/CMakeFiles/solver.dir/a.cu.o").target, "solver");
  EXPECT_EQ(read("nvcc a.cu b.cu -o app").target, "app");
  EXPECT_EQ(read("nvcc -c a.cu -o a.o").target, "");
}

TEST_F(Commands, OptionsFilesNest) {
  scratch.write("one.rsp", "\xEF\xBB\xBF-DONE\r\n-optf two.rsp\r\n");
  scratch.write("two.rsp", "-I\"a b\"");
  EXPECT_THAT(flags("nvcc --options-file=one.rsp"), ElementsAre("-std=gnu++17", "-DONE", in("-I", "a b")));
  EXPECT_THAT(flags("g++ @two.rsp"), Contains(in("-I", "a b")));
  EXPECT_TRUE(read("nvcc --options-file one.rsp,gone.rsp").guessed);
}

TEST_F(Commands, AnOptionsFileThatIncludesItselfIsAnError) {
  scratch.write("self.rsp", "--options-file ./self.rsp");
  EXPECT_THAT([&] { read("nvcc -optf self.rsp"); },
              ThrowsMessage<UserError>(HasSubstr("self.rsp includes itself")));
}

TEST_F(Commands, TheToolkitIsTheCompilersOrTheOneThatIsIncluded) {
  writeToolkit(scratch, "cuda/targets/x86_64-linux/include", 13010);
  scratch.write("cuda/targets/x86_64-linux/include/cccl/cub/cub.cuh", "");
  scratch.write("cuda/bin/nvcc", "");
  scratch.write("mine/cuda.h", "");
  const std::string include = "cuda/targets/x86_64-linux/include";
  for (const std::string& line : {std::string("cuda/bin/nvcc"), std::string("clang++ --cuda-path=cuda"),
                                  "g++ -isystem " + include + " -I" + include + "/cccl"}) {
    const CompileCommand command = read(line + " -Imine");
    EXPECT_EQ(command.toolkit->root, scratch.path("cuda"));
    EXPECT_THAT(command.toolkit->includeDirs,
                ElementsAre(scratch.path(include), scratch.path(include + "/cccl")));
    EXPECT_EQ(command.compilerToolkit, (ToolkitVersion{13, 1}));
    EXPECT_THAT(command.parseFlags, ElementsAre("-std=gnu++17", in("-I", "mine")));
  }
}

TEST_F(Commands, PipPackagesFormOneToolkit) {
  const std::string packages = "venv/lib/python3.12/site-packages/nvidia/";
  writeToolkit(scratch, packages + "cuda_runtime/include", 12040);
  scratch.write(packages + "cuda_nvcc/include/crt/host_config.h", "");
  EXPECT_THAT(ToolkitFinder(scratch.path("venv")).named()->includeDirs,
              ElementsAre(scratch.path(packages + "cuda_runtime/include"),
                          scratch.path(packages + "cuda_nvcc/include")));
  writeToolkit(scratch, packages + "cu13/include", 13000);
  EXPECT_THAT(ToolkitFinder(scratch.path("venv")).named()->includeDirs,
              ElementsAre(scratch.path(packages + "cu13/include")));
}

TEST_F(Commands, MissingHeadersAreExplained) {
  EXPECT_THAT([&] { ToolkitFinder(scratch.path()); },
              ThrowsMessage<UserError>(HasSubstr("holds no CUDA headers")));
  EXPECT_THAT(ToolkitFinder::adviceWhenMissing(),
              AllOf(HasSubstr("$CUDA_HOME"), HasSubstr("/usr/local/cuda"), HasSubstr("pip install")));
}

TEST_F(Commands, TheHostCompilersLibraryIsSelected) {
  for (const std::string version : {"11", "13"}) {
    scratch.write("gcc/bin/g++-" + version, "");
    scratch.write("gcc/lib/gcc/x86_64-linux-gnu/" + version + "/crtbegin.o", "");
    scratch.write("gcc/include/c++/" + version + "/vector", "");
  }
  std::filesystem::create_symlink("g++-11", scratch.path("gcc/bin/g++"));
  for (const char* line : {"nvcc -ccbin gcc/bin/g++-11", "nvcc -ccbin=gcc/bin", "gcc/bin/g++"})
    EXPECT_EQ(read(line).gccInstallation, scratch.path("gcc/lib/gcc/x86_64-linux-gnu/11")) << line;
  EXPECT_EQ(read("nvcc -ccbin gcc/bin/g++-11").gccVersion[0], 11);
  EXPECT_EQ(read("nvcc -ccbin clang++").gccVersion[0], 0);
}

TEST_F(Commands, KokkosCompilesCxxFilesAsCuda) {
  scratch.write("bin/nvcc_wrapper", "#!/bin/bash\ndefault_arch=\"sm_80\"\n");
  EXPECT_THAT(read("bin/nvcc_wrapper -c a.cpp", "a.cpp").arguments, Contains("-arch=sm_80"));
  EXPECT_EQ(read("bin/nvcc_wrapper -arch=sm_90 -c a.cpp", "a.cpp").language, Language::Cuda);
  EXPECT_EQ(read("bin/nvcc_wrapper --host-only -c a.cpp", "a.cpp").language, Language::Cxx);
  EXPECT_EQ(read("g++ -DKOKKOS_DEPENDENCE -extended-lambda -arch=sm_90 -c a.cpp", "a.cpp").language,
            Language::Cuda);
  EXPECT_EQ(read("g++ -DKOKKOS_DEPENDENCE -fopenmp -c a.cpp", "a.cpp").language, Language::Cxx);
}

} // namespace
} // namespace cuda_tidy
