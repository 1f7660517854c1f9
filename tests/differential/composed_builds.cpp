#include "differential/composed_builds.h"

#include "base/syntax/text.h"

#include <map>
#include <vector>

namespace gpucompat::test {
namespace {

/// `~x` in a form stands for one of the forms of x. The first form of each leads to no deeper nesting.
using BuildGrammar = std::map<char, std::vector<std::string>>;

const BuildGrammar make_grammar = {
    {'v', {"A", "B", "C"}},
    {'n', {"50", "60", "70", "75", "80", "86"}},
    {'m', {"X", "Y", "Z", "XY"}},
    {'f',
     {"-D~m", "-D~m=~n", "-U~m", "-Iinc", "-O2", "-gencode=arch=compute_~n,code=sm_86", "-arch=sm_~n", "-std=c++14",
      "'-D~m=a b'", "-Xcompiler=-D~m"}},
    {'e',
     {"~f",
      "~f ~e",
      "~f ~e",
      "$(filter-out -DX% -arch%,~e)",
      "$(filter -D%,~e)",
      "$(subst X,Y,~e)",
      "$(patsubst -D%,-U%,-D~m -O2)",
      "$(addprefix -D,~m ~m)",
      "$(foreach s,~n ~n,-DSM_$(s))",
      "$(sort -D~m -D~m)",
      "$(if $(~v),~e,~e)",
      "$(or $(UNSET),~e)",
      "$(strip  ~e )",
      "$(call define_as,~m,~n)",
      "-DN=$(words -a ~f)",
      "-DV=$(MAJOR)",
      "$(lastword -O1 -D~m)",
      "$(word 2,-D~m -D~m)",
      "$(addsuffix =1,-D~m)",
      "$(shell echo -D~m)",
      "$(shell cat flags.txt)",
      "$(if $(wildcard inc/*.h),-D~m)",
      "-D$(basename $(notdir a/~m.c))",
      "~f \\\n  ~e"}},
    {'o', {"=", ":=", "+=", "+=", "?="}},
    {'c',
     {"ifdef ~v", "ifndef ~v", "ifeq ($(~v),)", "ifneq (,$(findstring -DX,$(~v)))", "ifeq \"$(MAJOR)\" \"12\"",
      "ifeq ($(shell test $(MAJOR) -ge 13; echo $$?),0)", "ifeq ($(shell uname -s),Linux)",
      "ifeq ($(origin ~v),undefined)", "ifneq ($(filter 11 12,$(MAJOR)),)"}},
    // A variable that names itself is an error unless it is expanded at once.
    {'s',
     {"~v += ~f", "A ~o ~g", "B ~o ~g $(A)", "C ~o $(B) ~g", "FLAGS ~o ~e $(~v)", "FLAGS += ~e", "~v := ~e",
      "override ~v += ~f", "~c\n~s\nendif", "~c\n~s\nelse\n~s\nendif", "~c\n~s\nelse ~c\n~s\nendif",
      "$(eval FLAGS += -D~m)", "~t: FLAGS += ~f", "# FLAGS += ~f", "undefine ~v", "define ~v\n~f\nendef",
      "-include absent.mk", "~v += ~f # ~f"}},
    {'t', {"other", "other", "k.o", "%.o"}},
    {'g', {"~f", "~f ~f", "$(addprefix -D,~m ~m)"}},
    {'r',
     {"k.o: k.cu\n\t$(NVCC) $(FLAGS) $(~v) -c $< -o $@", "%.o: %.cu\n\t@$(NVCC) -c $(FLAGS) ~f $< -o $@",
      "k.o: %.o: %.cu\n\t$(NVCC) $(~v) $(FLAGS) -c $^", ".SUFFIXES: .cu\n.cu.o:\n\t$(NVCC) $(FLAGS) -c $*.cu",
      "k.o: k.cu; mkdir -p out && $(NVCC) $(FLAGS) -c k.cu"}},
    {'F',
     {"NVCC ?= nvcc\nMAJOR := $(shell $(NVCC) --version | sed -n 's/.*release \\([0-9]*\\).*/\\1/p')\n"
      "define_as = -D$(1)=$(2)\nall: k.o\n~s\n~s\n~s\n~s\n~r\n~s\n"}}};

const BuildGrammar cmake_grammar = {
    {'v', {"A", "B"}},
    {'n', {"50", "60", "70", "75", "80", "86"}},
    {'m', {"X", "Y", "Z"}},
    {'f', {"-D~m", "-D~m=~n", "-U~m", "-lineinfo", "-gencode=arch=compute_~n,code=sm_86", "-Xcompiler=-D~m"}},
    {'e', {"~f", "~f ~f", "${~v}", "${~v} ~f", "\"${~v}\""}},
    {'c',
     {"~v", "NOT ~v", "DEFINED ~v", "UNIX AND ~c", "WIN32 OR ~c", "NOT (~c)", "\"-DX\" IN_LIST ~v", "OPTION_@",
      "TARGET nothing", "CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.~n",
      "CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.4", "\"${~v}\" STREQUAL \"\"",
      "\"${~v}\" MATCHES \"-D[XY]\"", "EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/inc"}},
    {'s',
     {"set(~v ~e)",
      "list(APPEND ~v ~e)",
      "unset(~v)",
      "list(REMOVE_ITEM ~v -DX -DY)",
      "list(REMOVE_DUPLICATES ~v)",
      "list(SORT ~v)",
      "add_definitions(/D~m)",
      "if(${NOTHING} MATCHES Debug)\nset(~v ~e)\nendif()",
      "string(REPLACE X Y ~v \"${~v}\")",
      "string(APPEND CMAKE_CUDA_FLAGS \" ~f\")",
      "if(~c)\n~s\nendif()",
      "if(~c)\n~s\nelseif(~c)\n~s\nelse()\n~s\nendif()",
      "foreach(x ~m ~m)\nlist(APPEND ~v -D${x})\nendforeach()",
      "set(CMAKE_CUDA_ARCHITECTURES ~n ~n-real)",
      "set(CMAKE_CUDA_STANDARD 14)",
      "set(CMAKE_CXX_STANDARD 17)",
      "add_definitions(-D~m)",
      "add_compile_options(~e)",
      "add_compile_definitions(~m=~n)",
      "include_directories(inc)",
      "function(f)\n~s\nset(~v ${~v} PARENT_SCOPE)\nendfunction()\nf()",
      "macro(m a)\nlist(APPEND ${a} ${ARGN})\nendmacro()\nm(~v ~f)",
      "set(CMAKE_BUILD_TYPE Release)",
      "math(EXPR N \"~n * 10\")\nlist(APPEND ~v -DN=${N})",
      "list(FILTER ~v EXCLUDE REGEX X)",
      "execute_process(COMMAND printf %s -D~m OUTPUT_VARIABLE ~v)",
      "set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)"}},
    {'p', {"PRIVATE", "PUBLIC", "INTERFACE"}},
    {'t',
     {"target_compile_options(@ ~p ~e)", "target_compile_definitions(@ ~p ~m=~n)", "~s", "if(~c)\n~t\nendif()",
      "target_include_directories(@ BEFORE ~p .)",
      "target_include_directories(@ ~p $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/inc>)",
      "target_compile_options(@ ~p $<$<COMPILE_LANGUAGE:CUDA>:~f> $<$<COMPILE_LANGUAGE:CXX>:~f>)",
      "target_compile_definitions(@ ~p $<$<CONFIG:Release>:~m> $<IF:$<BOOL:${OPTION_@}>,~m,~m>)",
      "set_target_properties(@ PROPERTIES CUDA_ARCHITECTURES \"~n-virtual;~n\")",
      "set_property(TARGET @ APPEND PROPERTY COMPILE_DEFINITIONS ~m)", "target_link_libraries(@ ~p @_base)",
      "target_compile_options(@_base INTERFACE ~e)", "target_compile_features(@ ~p cuda_std_17)",
      "set_source_files_properties(k.cu PROPERTIES COMPILE_OPTIONS -D~m)"}},
    {'F',
     {"option(OPTION_@ \"\" ON)\nset(A -DA)\nset(B -DB)\n~s\n~s\n~s\n~s\nadd_library(@_base INTERFACE)\n"
      "add_library(@ k.cu)\n~t\n~t\n~t\n~t\n"}}};

std::string compose(const BuildGrammar& grammar, char symbol, std::mt19937& random, int depth = 0) {
    const std::vector<std::string>& forms = grammar.at(symbol);
    const std::string& form = forms[depth > 4 ? 0 : random() % forms.size()];
    std::string text;
    for (std::size_t i = 0; i < form.size(); ++i) {
        text += form[i] == '~' ? compose(grammar, form[++i], random, depth + 1) : std::string(1, form[i]);
    }
    return text;
}

} // namespace

std::string compose_makefile(std::mt19937& random) {
    return compose(make_grammar, 'F', random);
}

std::string compose_cmake_lists(std::mt19937& random, const std::string& name) {
    return replaced(compose(cmake_grammar, 'F', random), "@", name);
}

} // namespace gpucompat::test
