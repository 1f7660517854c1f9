#include "reading/faults.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

const std::string usual_rule = "\nk.o: k.cu\n\tnvcc $(FLAGS) -c $< -o $@\n";

std::string make_faults(const std::string& head, const std::string& release = "cuda@13.0") {
    return faults_in("Makefile", head + usual_rule, release);
}

} // namespace

TEST_CASE("a Makefile's architecture is followed through variables and functions to where it is written") {
    const std::string head = GENERATE(
        "\nFLAGS = -arch=compute_60", "FLAGS = -gencode \\\n arch=compute_60,code=sm_60",
        "FLAGS = -arch=compute_$(SM)\nSM ?= 60", "\nSM := 6.0\noverride FLAGS += -arch compute_$(subst .,,${SM})",
        "\nSMS = 60 80\n$(foreach s,$(SMS),$(eval FLAGS += -gencode arch=compute_$(s),code=sm_$(s)))",
        "code = -gencode=arch=compute_$(1),code=sm_$(1)\nFLAGS = $(call code,60) $(call code,80)",
        "\nSMS = 80 60\nFLAGS = $(SMS:%=-gencode arch=compute_%,code=sm_80)",
        "ifndef SM\nSM = 60\nendif\nFLAGS = -arch=compute_$(SM)",
        "ifeq ($(shell uname -s),Linux)\nFLAGS = -arch=compute_60\nelse\nFLAGS = -arch=sm_30\nendif",
        "define FLAGS\n-arch=compute_60\nendef", "\nk.o: FLAGS += -arch=compute_60",
        "\xEF\xBB\xBF# caf\xE9\r\nFLAGS\t=\t-arch=compute_60 \\\r\n -O2\r");
    CAPTURE(head);
    CHECK(make_faults(head) == "2 compute_60");
    CHECK(make_faults(head, "cuda@12.4").empty());
}

TEST_CASE("a value keeps its file, line, column and length") {
    ReadTree read{
        {"Makefile", "include a.mk\nFLAGS = -gencode arch=compute_$(SM),code=sm_$(SM) -arch=sm_50" + usual_rule},
        {"a.mk", "\xEF\xBB\xBFSM ?= 61\n"}};
    const std::vector<Finding> findings = read.findings("cuda@13.0");
    REQUIRE(findings.size() == 2);
    CHECK((findings[0].place == Place{"Makefile", 2, 57}));
    CHECK(findings[0].length == 5);
    CHECK((findings[1].place == Place{"a.mk", 1, 7}));
    CHECK(findings[1].length == 2);
}

TEST_CASE("what make would not hand to nvcc is no fault") {
    const std::string head =
        GENERATE("# FLAGS = -arch=sm_35", "FLAGS = -O2 # -arch=sm_35 \\\n -arch=sm_30", "UNUSED = -arch=sm_35",
                 "FLAGS = -arch=sm_35\nFLAGS = -arch=sm_80", "FLAGS = -arch=sm_80\nFLAGS ?= -arch=sm_35",
                 "FLAGS = -arch=sm_35 -arch=sm_80", "FLAGS := $(addprefix -arch=sm_,$(filter-out 35,35 80))",
                 "$(info use -arch=sm_35)", "all: k.o\n\t@echo nvcc -arch=sm_35 -lnvToolsExt",
                 "ifeq ($(OS),Windows_NT)\nFLAGS = -arch=sm_35\nendif", "FLAGS = -Xcompiler -std=c++23");
    CAPTURE(head);
    CHECK(make_faults(head).empty());
}

TEST_CASE("what depends on a command, an option or another target is a warning") {
    const std::string head =
        GENERATE("ifeq ($(shell test $(MAJOR) -lt 13; echo $$?),0)\nFLAGS = -arch=sm_50\nendif",
                 "ifneq ($(shell nvcc --version | grep 12),)\nSM = 50\nelse\nSM = 80\nendif\nFLAGS = -arch=sm_$(SM)",
                 "\nFLAGS = -arch=sm_50\nifeq ($(shell new),1)\nFLAGS = -arch=sm_80\nendif",
                 "\nFLAGS = $(addprefix -arch=,$(filter $(shell nvcc --list-gpu-code),sm_50))",
                 "ifdef LEGACY\nFLAGS = -arch=sm_50\nendif", "all: k.o\nold: k.cu; nvcc -arch=sm_50 k.cu",
                 "all: k.o\n\tnvcc -arch=sm_50 k.cu || true", "include config.mk\nFLAGS ?= -arch=sm_50");
    CAPTURE(head);
    CHECK(make_faults(head) == "2 sm_50?");
}

TEST_CASE("a build without GPU code is read with its GPU switch on") {
    const std::string text =
        "USE_CUDA = no\nOBJECTS = main.o\nifeq ($(USE_CUDA),yes)\nOBJECTS += k.o\nFLAGS = -arch=sm_50\nendif\n"
        "app: $(OBJECTS)\n%.o: %.cu\n\tnvcc $(FLAGS) -c $<\n";
    ReadTree read{{"Makefile", text}};
    CHECK(read.faults("cuda@13.0") == "5 sm_50");
    CHECK(read.findings("cuda@13.0").at(0).details.at(0).ends_with("USE_CUDA=yes"));
    CHECK(make_faults("ifdef WITH_OLD_GPU\nFLAGS = -arch=sm_50\nendif") == "2 sm_50?");
}

TEST_CASE("a make that another starts gets its variables") {
    const std::string inner = "SM ?= 50\nFLAGS = -arch=sm_$(SM)" + usual_rule;
    CHECK(ReadTree{{"Makefile", "all:\n\t$(MAKE) -C a"}, {"a/Makefile", inner}}.faults("cuda@13.0") == "1 sm_50");
    CHECK(ReadTree{{"Makefile", "all:\n\tcd a && $(MAKE) SM=80"}, {"a/Makefile", inner}}.faults("cuda@13.0").empty());
    CHECK(ReadTree{{"Makefile", "\nexport SM = 60\nall:\n\t$(MAKE) -C a"}, {"a/Makefile", inner}}
              .findings("cuda@13.0")
              .at(0)
              .symbol == "sm_60");
    CHECK(ReadTree{{"Makefile", usual_rule}, {"attic/Makefile", inner}}.faults("cuda@13.0") == "1 sm_50?");
}

TEST_CASE("standards, options and libraries are judged too") {
    CHECK(make_faults("FLAGS = -std=c++20 --compress-mode=size", "cuda@11.8") == "1 c++20, 1 --compress-mode");
    CHECK(make_faults("FLAGS = -std=c++20 --compress-mode=size", "cuda@12.8").empty());
    const std::string link = "LDLIBS = -lm -lnvToolsExt -lcudart\nmain: main.o\n";
    CHECK(faults_in("Makefile", link, "cuda@12.9") == "1 nvToolsExt");
    CHECK(faults_in("Makefile", link, "cuda@12.8").empty());
    CHECK(faults_in("Makefile", "all:\n\thipcc --offload-arch=gfx942:xnack- k.cu", "rocm@5.2") == "2 gfx942");
}

TEST_CASE("a source is parsed with the flags that all its commands surely have") {
    CHECK(
        ReadTree{{"Makefile", "FLAGS = -std=c++14 -DA=1 -DB=$(shell b) -gencode arch=compute_50,code=sm_50 -rdc true\n"
                              "ifeq ($(shell c),1)\nFLAGS += -DC\nendif" +
                                  usual_rule}}
            .flags_on("cuda@12.4") == "c++14|compute_50 sm_50|-DA=1 -D__CUDACC_RDC__");
    CHECK(ReadTree{{"Makefile", "all:\n\tnvcc -DA -DREAL=float k.cu\n\tnvcc -DA -DREAL=double k.cu"}}.flags_on(
              "cuda@12.4") == "||-DA");
}

TEST_CASE("a Makefile whose lines end with CR alone is refused") {
    ReadTree read{{"Makefile", "k.o: k.cu\r\tnvcc -arch=sm_50 -c k.cu\r"}};
    CHECK(read.faults("cuda@13.0").empty());
    CHECK_THAT(read.builds.problems().at("Makefile"), Catch::Contains("CR alone"));
}

TEST_CASE("a Makefile that never ends is cut short") {
    CHECK(make_faults("include Makefile\nA = $(A)\nFLAGS = $(A) -arch=sm_50\nall: k.o\n\t$(MAKE)") == "3 sm_50");
    std::string doubling = "V0 = xxxxxxxx\n";
    for (int i = 1; i < 60; ++i) {
        doubling += fmt::format("V{} = $(V{})$(V{})\n", i, i - 1, i - 1);
    }
    ReadTree read{{"Makefile", doubling + "FLAGS = $(V59)" + usual_rule}};
    CHECK(read.faults("cuda@13.0").empty());
    CHECK_THAT(read.builds.problems().at("Makefile"), Catch::Contains("limit"));
}
