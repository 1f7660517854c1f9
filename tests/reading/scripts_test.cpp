#include "reading/faults.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

const std::string torch_extension = "\nsetup(ext_modules=[CUDAExtension('x', ['k.cu', 'main.cpp'], "
                                    "extra_compile_args={'cxx': ['-O3'], 'nvcc': flags})])\n";

} // namespace

TEST_CASE("setup.py's architectures are followed to its extension") {
    const std::string head = GENERATE(
        "\nflags = ['-gencode', 'arch=compute_60,code=sm_60']",
        "flags = []\nfor a in (60, 80):\n    flags += ['-gencode', f'arch=compute_{a},code=sm_{a}']",
        "\narchs = os.getenv('ARCHS', '6.0;8.0').replace('.', '').split(';')\nflags = ['-arch=compute_%s' % archs[0]]",
        "\nflags = ['-gencode=arch=compute_{0},code=sm_{0}'.format(a) for a in ['60', '80']]",
        "def get(more: list = []):\n    return more + ['-arch=compute_60']\nflags = get(['-O3'])",
        "if torch.cuda.is_available() and CUDA_HOME is not None:\n\tflags = ['-arch=compute_60']",
        "flags = []\nos.environ['TORCH_CUDA_ARCH_LIST'] = '6.0;8.0+PTX'",
        "flags = []\nos.environ.setdefault('TORCH_CUDA_ARCH_LIST', 'Pascal Ampere')",
        "args = {'nvcc': []}\nargs['nvcc'].append('-arch=compute_60')\nflags = args['nvcc']",
        "\xEF\xBB\xBF# caf\xE9\r\nflags = [\"-arch=compute_60\",\r\n  '-O2']\r");
    CAPTURE(head);
    CHECK(faults_in("setup.py", head + torch_extension) == "2 compute_60");
    CHECK(faults_in("setup.py", head + torch_extension, "cuda@12.4").empty());
}

TEST_CASE("what setup.py only mentions is no fault, and what it may choose is a warning") {
    CHECK(faults_in("setup.py",
                    "'''Try -arch=sm_35.'''\nold = ['-arch=sm_35']\nflags = [\n# '-arch=sm_35',\n]" + torch_extension)
              .empty());
    CHECK(faults_in("setup.py", "flags = ['-arch=sm_80']\nos.environ['TORCH_CUDA_ARCH_LIST'] = '6.0'" + torch_extension)
              .empty());
    CHECK(faults_in("setup.py", "flags = []\nif nvcc_version() < 13:\n    flags.append('-arch=sm_60')" +
                                    torch_extension) == "3 sm_60?");
    CHECK(faults_in("setup.py",
                    "def get():\n    if is_new():\n        return []\n    return ['-arch=sm_60']\nflags = get()" +
                        torch_extension) == "4 sm_60?");
    CHECK(faults_in("setup.py", "flags = [f'-arch=sm_{a}' for a in [60] if a in supported()]" + torch_extension) ==
          "1 sm_60?");
}

TEST_CASE("setup.py's definitions reach its sources") {
    ReadTree read{
        {"setup.py",
         "CUDAExtension(name='x', sources=glob.glob('*.cu'), define_macros=[('A', None), ('B', '2')],\n"
         "  extra_compile_args={'nvcc': ['-U__CUDA_NO_HALF_OPERATORS__', '-std=c++14']}, libraries=['nvToolsExt'])"}};
    CHECK(read.flags_on("cuda@12.4") == "c++14||-DA -DB=2 -U__CUDA_NO_HALF_OPERATORS__");
    CHECK(read.faults("cuda@12.9") == "2 nvToolsExt");
}

TEST_CASE("Meson's arguments, options and dependencies are read") {
    const std::string project = "project('p', 'cuda', default_options: ['cuda_std=c++20'])\n";
    const std::string target = "executable('t', 'k.cu', cuda_args: args)\n";
    CHECK(faults_in("meson.build", project + "args = []\n" + target, "cuda@11.8") == "1 c++20");
    CHECK(faults_in("meson.build", project +
                                       "args = []\nforeach a : ['60', '80']\n  args += "
                                       "'-gencode=arch=compute_@0@,code=sm_@0@'.format(a)\nendforeach\n" +
                                       target) == "3 compute_60");
    CHECK(faults_in("meson.build",
                    project + "executable('t', 'k.cu', dependencies: dependency('cuda', modules: ['nvToolsExt']))") ==
          "2 nvToolsExt");
    const std::string chosen =
        "nvcc = meson.get_compiler('cuda')\nif nvcc.version().version_compare('>=13.0')\n  args = ['-arch=sm_110']\n"
        "else\n  args = ['-arch=sm_60']\nendif\n";
    CHECK(faults_in("meson.build", project + chosen + target, GENERATE("cuda@12.4", "cuda@13.0")).empty());
    ReadTree read{{"meson.build",
                   project + "add_project_arguments('-arch=' + get_option('arch'), language: 'cuda')\nsubdir('src')"},
                  {"src/meson.build", "library('t', files('../k.cu'))"},
                  {"meson_options.txt", "option('arch', type: 'string', value: 'sm_70')"}};
    CHECK((read.findings("cuda@13.0").at(0).place == Place{"meson_options.txt", 1, 40}));
}

TEST_CASE("pyproject.toml's definitions go to CMake") {
    const std::string cmake = "set(CMAKE_CUDA_ARCHITECTURES 50 CACHE STRING \"\")\nadd_library(t k.cu)";
    const std::string toml =
        GENERATE("[tool.scikit-build.cmake.define]\nCMAKE_CUDA_ARCHITECTURES = \"70;80\"",
                 "[tool.scikit-build]\ncmake.args = [\"-GNinja\", \"-DCMAKE_CUDA_ARCHITECTURES=70\"]",
                 "[tool.scikit-build]\ncmake.define = { A = 1, CMAKE_CUDA_ARCHITECTURES = '70' }");
    CAPTURE(toml);
    CHECK(ReadTree{{"pyproject.toml", toml}, {"CMakeLists.txt", cmake}}.faults("cuda@13.0") == "2 compute_70");
    CHECK(faults_in("pyproject.toml", "[tool.cibuildwheel.environment]\nTORCH_CUDA_ARCH_LIST = \"7.0 8.0\"") ==
          "2 compute_70?");
}

TEST_CASE("configure.ac's defaults are followed into the Makefile") {
    const auto faults = [](const std::string& text) {
        return ReadTree{
            {"configure.ac", text + "\nAC_PATH_PROG([NVCC], [nvcc])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"},
            {"Makefile.am", "bin_PROGRAMS = t\nt_SOURCES = k.cu\n.cu.o:\n\t$(NVCC) @NVCCFLAGS@ -c $<\n"}}
            .faults("cuda@13.0");
    };
    CHECK(faults("dnl NVCCFLAGS=-arch=sm_35\nNVCCFLAGS=\"$NVCCFLAGS -arch=sm_60\"") == "2 sm_60");
    CHECK(faults("AC_ARG_WITH([arch], [AS_HELP_STRING([--with-arch], [such as sm_35])], [arch=$withval],\n "
                 "[arch=60])\nNVCCFLAGS=-arch=sm_$arch") == "2 sm_60");
    CHECK(faults("if test -z \"$NVCCFLAGS\"; then\n  NVCCFLAGS=-arch=sm_60\nfi") == "2 sm_60");
    CHECK(faults("\n: ${NVCCFLAGS=\"-arch=sm_60\"}") == "2 sm_60");
    CHECK(
        faults(
            "major=`nvcc --version`\nAS_IF([test $major -lt 13], [NVCCFLAGS=-arch=sm_60], [NVCCFLAGS=-arch=sm_80])") ==
        "2 sm_60?");
}
