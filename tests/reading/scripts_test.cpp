#include "reading/faults.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

const std::string torch_extension =
    "\nfrom setuptools import setup\nfrom torch.utils.cpp_extension import CUDAExtension\n"
    "setup(ext_modules=[CUDAExtension('x', ['k.cu', 'main.cpp'], "
    "extra_compile_args={'cxx': ['-O3'], 'nvcc': flags})], cmdclass={'build_ext': BuildExtension})\n";

std::string setup_faults(const std::string& head, const std::string& release = "cuda@13.0") {
    return faults_in("setup.py", head + torch_extension, release);
}

} // namespace

TEST_CASE("setup.py's architectures are followed to its extension") {
    const std::string head =
        GENERATE("\nflags = ['-gencode', 'arch=compute_60,code=sm_60']",
                 "flags = []\nfor a in (60, 80):\n    flags += ['-gencode', f'arch=compute_{a},code=sm_{a}']",
                 "def get(more):\n    return more + ['-arch=compute_60']\nflags = get(['-O3'])",
                 "import os\nos.environ['TORCH_CUDA_ARCH_LIST'] = '6.0;8.0+PTX'\nflags = []",
                 "args = {'nvcc': []}\nargs['nvcc'].append('-arch=compute_60')\nflags = args['nvcc']",
                 "\xEF\xBB\xBF# caf\xE9\r\nflags = [\"-arch=compute_60\",\r\n  '-O2']\r");
    CAPTURE(head);
    CHECK(setup_faults(head) == "2 compute_60");
    CHECK(setup_faults(head, "cuda@12.4").empty());
}

TEST_CASE("setup.py may give the extension's class another name, and join a path that is whole already") {
    CHECK(faults_in("setup.py", "here = os.path.dirname(os.path.abspath(__file__))\nflags = ['-arch=compute_60']\n"
                                "sources = [os.path.join(here, s) for s in glob.glob(os.path.join(here, '*.cu'))]\n"
                                "extension = CUDAExtension\n"
                                "setup(ext_modules=[extension('x', sources, extra_compile_args={'nvcc': flags})],\n"
                                "      cmdclass={'build_ext': BuildExtension})\n") == "2 compute_60");
}

TEST_CASE("what setup.py only mentions is no fault") {
    CHECK(setup_faults("'''Try -arch=sm_35.'''\nold = ['-arch=sm_35']\nflags = [\n# '-arch=sm_35',\n]").empty());
    CHECK(setup_faults("import os\nflags = ['-arch=sm_80']\nos.environ['TORCH_CUDA_ARCH_LIST'] = '6.0'").empty());
}

TEST_CASE("what setup.py computes is not known, on its line") {
    CHECK(setup_faults("from helpers import gpus\nflags = gpus()") == "2 not known");
    CHECK(setup_faults("flags = []\nif is_old():\n    flags.append('-arch=sm_60')") == "3 sm_60?, 2 not known");
}

TEST_CASE("setup.py's definitions reach its sources") {
    ReadTree read{{"setup.py", "import glob\nfrom setuptools import setup\n"
                               "from torch.utils.cpp_extension import CUDAExtension\n"
                               "setup(ext_modules=[CUDAExtension(name='x', sources=glob.glob('*.cu'),\n"
                               "  define_macros=[('A', None), ('B', '2')], libraries=['nvToolsExt'],\n"
                               "  extra_compile_args={'nvcc': ['-U__CUDA_NO_HALF_OPERATORS__', '-std=c++14']})],\n"
                               "  cmdclass={'build_ext': BuildExtension})"}};
    CHECK_THAT(read.flags_on("cuda@12.4"), Catch::StartsWith("c++14|") && Catch::Contains("-DA -DB=2") &&
                                               Catch::Contains("-U__CUDA_NO_HALF_OPERATORS__"));
    CHECK(read.faults("cuda@12.9") == "5 nvToolsExt");
}

TEST_CASE("a build in a language that is not read is not known") {
    const std::string name = GENERATE("meson.build", "configure.ac", "SConstruct", "MODULE.bazel");
    CAPTURE(name);
    CHECK(ReadTree{{name, "\n"}}.gap("cuda@13.0").value().place.file == name);
}
