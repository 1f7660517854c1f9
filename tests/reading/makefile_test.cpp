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
        "define FLAGS\n-arch=compute_60\nendef", "\xEF\xBB\xBF# caf\xE9\r\nFLAGS\t=\t-arch=compute_60 \\\r\n -O2\r");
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
                 "ifeq ($(OS),Windows_NT)\nFLAGS = -arch=sm_35\nendif", "FLAGS = -Xcompiler -std=c++23",
                 "ifdef LEGACY\nFLAGS = -arch=sm_50\nendif", "all: k.o\nold: k.cu; nvcc -arch=sm_50 k.cu");
    CAPTURE(head);
    CHECK(make_faults(head).empty());
}

TEST_CASE("make's tests of nvcc's version are decided for each release") {
    const std::string test =
        GENERATE("V := $(shell nvcc --version | sed -n 's/.*release \\([0-9]*\\).*/\\1/p')\nifeq ($(shell test $(V) "
                 "-lt 13; echo $$?),0)",
                 "V := $(shell nvcc --version | grep -oP 'release \\K[0-9]+')\nifeq ($(shell expr $(V) \\< 13),1)",
                 "NVCC ?= $(shell command -v nvcc)\nifneq ($(findstring release 12,$(shell $(NVCC) --version)),)");
    CAPTURE(test);
    const std::string head = test + "\nFLAGS = -arch=sm_50\nelse\nFLAGS = -arch=sm_70\nendif";
    CHECK(make_faults(head, "cuda@12.4").empty());
    CHECK(make_faults(head) == "5 sm_70");
}

TEST_CASE("what make cannot be seen to do is not known, on its line") {
    const std::string head =
        GENERATE("\nFLAGS = $(shell ./flags.sh)", "\nFLAGS = -arch=sm_$(shell nvidia-smi --query-gpu=compute_cap)",
                 "\nFLAGS != python3 flags.py", "\nFLAGS = $(file <flags.txt)", "\nFLAGS = `./flags.sh`",
                 "all: k.o\n\t./build.sh", "\n.SECONDEXPANSION:", "\nFLAGS = $(guile (flags))");
    CAPTURE(head);
    CHECK(make_faults(head) == "2 not known");
}

TEST_CASE("a value under a test that is not known is a warning") {
    CHECK(make_faults("ifeq ($(shell ./old.sh),1)\nFLAGS = -arch=sm_50\nendif") == "2 sm_50?, 1 not known");
}

TEST_CASE("what is not known and reaches no compiler changes nothing") {
    CHECK(make_faults("STAMP := $(shell ./stamp.sh)\nFLAGS = -arch=sm_80 -I$(shell ./root.sh)/include\n"
                      "all: k.o\n\t@echo $(STAMP)\ndocs:\n\t./docs.sh")
              .empty());
}

TEST_CASE("a build without GPU code is read with its GPU switch on") {
    const std::string text =
        "USE_CUDA = no\nOBJECTS = main.o\nifeq ($(USE_CUDA),yes)\nOBJECTS += k.o\nFLAGS = -arch=sm_50\nendif\n"
        "app: $(OBJECTS)\n%.o: %.cu\n\tnvcc $(FLAGS) -c $<\n";
    ReadTree read{{"Makefile", text}};
    CHECK(read.faults("cuda@13.0") == "5 sm_50");
    CHECK(read.builds_on("cuda@13.0").at(0).switch_on == "USE_CUDA=yes");
    CHECK(make_faults("ifdef WITH_OLD_GPU\nFLAGS = -arch=sm_50\nendif").empty());
}

TEST_CASE("a make that another starts gets its variables") {
    const std::string inner = "SM ?= 50\nFLAGS = -arch=sm_$(SM)\nk.o: ../k.cu\n\tnvcc $(FLAGS) -c $<\n";
    CHECK(ReadTree{{"Makefile", "all:\n\t$(MAKE) -C a"}, {"a/Makefile", inner}}.faults("cuda@13.0") == "1 sm_50");
    CHECK(ReadTree{{"Makefile", "all:\n\tcd a && $(MAKE) SM=80"}, {"a/Makefile", inner}}.faults("cuda@13.0").empty());
    CHECK(ReadTree{{"Makefile", "\nexport SM = 60\nall:\n\t$(MAKE) -C a"}, {"a/Makefile", inner}}
              .findings("cuda@13.0")
              .at(0)
              .symbol == "sm_60");
    CHECK(ReadTree{{"Makefile", usual_rule}, {"attic/Makefile", inner}}.faults("cuda@13.0").empty());
}

TEST_CASE("standards, options and libraries are judged too") {
    CHECK(make_faults("FLAGS = -std=c++20 --compress-mode=size", "cuda@11.8") == "1 c++20, 1 --compress-mode");
    CHECK(make_faults("FLAGS = -std=c++20 --compress-mode=size", "cuda@12.8").empty());
    const std::string link = "LDLIBS = -lm -lnvToolsExt -lcudart\nmain: main.o\n";
    CHECK(faults_in("Makefile", link, "cuda@12.9") == "1 nvToolsExt");
    CHECK(faults_in("Makefile", link, "cuda@12.8").empty());
    CHECK(faults_in("Makefile", "all:\n\thipcc --offload-arch=gfx942:xnack- k.cu", "rocm@5.2") == "2 gfx942");
}

TEST_CASE("a command keeps its language, include folders and definitions") {
    ReadTree read{{"Makefile", "all:\n\tnvcc -x cu -std=c++14 -Iinc -DA=1 -arch=sm_50 -c main.cpp\n"}, {"inc/a.h", ""}};
    CHECK(read.flags_on("cuda@12.4", "main.cpp") == "c++14|sm_50|-I" + (read.tree.path() / "inc").native() + " -DA=1");
    CHECK(read.builds_on("cuda@12.4").at(0).commands.at(0).sources.at(0).language == Language::cuda);
    ReadTree hip{{"Makefile", "CXX = hipcc\nmain: main.cpp\n"}};
    CHECK(hip.builds_on("rocm@6.4").at(0).commands.at(0).sources.at(0).language == Language::hip);
}

TEST_CASE("a Makefile whose lines end with CR alone is refused") {
    ReadTree read{{"Makefile", "k.o: k.cu\r\tnvcc -arch=sm_50 -c k.cu\r"}};
    CHECK_THAT(read.gap("cuda@13.0").value().what, Catch::Contains("CR alone"));
}

TEST_CASE("a Makefile that never ends is cut short") {
    std::string doubling = "V0 = xxxxxxxx\n";
    for (int i = 1; i < 60; ++i) {
        doubling += fmt::format("V{} = $(V{})$(V{})\n", i, i - 1, i - 1);
    }
    const std::string head = GENERATE_COPY(as<std::string>(), "include Makefile", "FLAGS = $(FLAGS) -O2",
                                           "all: k.o\n\t$(MAKE)", doubling + "FLAGS = $(V59)");
    CAPTURE(head);
    CHECK_THAT(make_faults(head), Catch::EndsWith("not known"));
}

TEST_CASE("a long list of += lines is read whole") {
    std::string head;
    for (int i = 0; i < 14'000; ++i) {
        head += fmt::format("FLAGS += -DFEATURE_{}\n", i);
    }
    CHECK(make_faults(head + "FLAGS += -arch=sm_50") == "14001 sm_50");
}

TEST_CASE("what changes a source or the search for headers is not known") {
    CHECK(faults_in("Makefile", "all:\n\tcp other.txt k.cu\n\tnvcc -c k.cu\n") == "2 not known");
    CHECK(faults_in("Makefile", "all:\n\techo '#define A' >a.h\n\tnvcc -include a.h -c k.cu\n") == "3 not known");
    CHECK(faults_in("Makefile", "all:\n\tnvcc -c k.cu\n\tcp k.cu copy.txt\n").empty());
    CHECK(faults_in("Makefile", "X := $(shell echo F=1 >f.mk)\n-include f.mk\nall:\n\tnvcc -c k.cu\n") ==
          "2 not known");
    CHECK(faults_in("Makefile", "all: /usr/local/cuda/include/thrust/sort.h\n\tnvcc -c k.cu\n") == "1 not known");
    CHECK(faults_in("Makefile", "export CPATH = old\nall:\n\tnvcc -c k.cu\n") == "1 not known");
    CHECK(faults_in("Makefile", "all:\n\tCPATH=old nvcc -c k.cu\n") == "2 not known");
    CHECK(faults_in("Makefile", "A := $(shell pwd\nall:\n\tnvcc -c k.cu\n") == "1 not known");
}

TEST_CASE("a rule outside the subset is not known where make comes to it, and harmless elsewhere") {
    const std::string head =
        GENERATE("k.o: FLAGS += -O2", "%.o: FLAGS += -O2", "k.o:: ; true", "vpath %.cu src", "export");
    CAPTURE(head);
    CHECK(make_faults(head) == "1 not known");
    CHECK(make_faults("debug: FLAGS += -G").empty());
}
