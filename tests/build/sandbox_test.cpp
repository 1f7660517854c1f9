#include "base/io/descriptor.h"
#include "build/building.h"
#include "commands/build/running/scratch_copy.h"

#include <csignal>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace gpucompat::test {
namespace {

using Catch::Contains;

/// A scan on a system that refuses "namespaces", as Docker does, "landlock", as RHEL 8 does, both or "nothing".
ProcessResult scan_without(const std::string& refused, const Tree& tree, const std::vector<std::string>& options) {
    const Tree tools;
    const std::filesystem::path launcher = tools.path() / "without_calls";
    REQUIRE(run_process({"gcc", source_directory() / "tests/build/without_calls.c", "-o", launcher}).status == 0);
    std::vector<std::string> words = {launcher, refused, build_directory() / "gpucompat",
                                      "scan",   "--sdk", sdk("cuda-12.4")};
    words.insert(words.end(), options.begin(), options.end());
    return run_process(words, tree.path());
}

bool can_confine_without(const std::string& refused) {
    if (!can_build({"gcc", "python3"})) {
        return false;
    }
    if (scan_without(refused, Tree{{"scale.cu", kernel_source}}, {"--build", "true"}).status != 2) {
        return true;
    }
    skip("this kernel has no means of confinement besides " + refused);
    CHECK(std::getenv("CI") == nullptr);
    return false;
}

/// It never accepts or reads, so whatever reached it is still waiting.
struct Server {
    template <typename Address>
    Server(int type, Address& address) : socket(::socket(reinterpret_cast<sockaddr&>(address).sa_family, type, 0)) {
        socklen_t size = sizeof address;
        REQUIRE(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
        ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
        ::listen(socket.get(), 8);
    }

    bool was_reached() const {
        pollfd waiting = {socket.get(), POLLIN, 0};
        return ::poll(&waiting, 1, 0) > 0;
    }

    Descriptor socket;
};

} // namespace

TEST_CASE("a build cannot change a file outside its copy, by its own hand or a compiler's") {
    const std::string refused = GENERATE("nothing", "namespaces", "landlock");
    CAPTURE(refused);
    if (!can_confine_without(refused)) {
        return;
    }
    const Tree outside{{"notes", "kept\n"}, {"folder/more", "kept\n"}};
    const Tree tree{{"scale.cu", kernel_source}, {"tool.c", "int main(void) { return 0; }\n"}, {"Makefile", R"(all:
	-echo lost >$(OUT)/notes
	-echo new >$(OUT)/new
	-rm -r $(OUT)/folder
	-mv $(OUT)/notes taken
	-ln $(OUT)/notes same && echo lost >same
	-chmod 0 $(OUT)/notes
	-ln -s $(OUT)/notes link && chmod 0 link
	-touch -d yesterday $(OUT)/notes
	-python3 -c 'import os; os.truncate("$(OUT)/notes", 0)'
	-nvcc -c scale.cu -o $(OUT)/notes
	-nvcc -ptx scale.cu -o link
	-nvcc -c scale.cu -MD -MF $(OUT)/notes
	-gcc tool.c -o mapped -Wl,-Map=$(OUT)/notes
	-./mapped
	gcc tool.c -o tool
	./tool && mkdir sub && cp -p tool sub/ && chmod 700 sub/tool && mv sub/tool moved && touch -d yesterday moved
	echo all of it ran; false
)"}};
    const std::string before = state_of_tree(outside.path());
    const std::string command = "make -s OUT=" + outside.path().string();
    CHECK_THAT(scan_without(refused, tree, {"--build", command}).out, Contains("all of it ran"));
    CHECK(state_of_tree(outside.path()) == before);
    CHECK(outside.read("notes") == "kept\n");
}

TEST_CASE("a build reaches no server, and with --build-network only those on the network") {
    const std::string refused = GENERATE("nothing", "namespaces", "landlock");
    CAPTURE(refused);
    if (!can_confine_without(refused)) {
        return;
    }
    const Tree outside;
    sockaddr_in tcp_address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    sockaddr_in udp_address = tcp_address;
    sockaddr_un local_address = {.sun_family = AF_UNIX};
    (outside.path() / "socket").native().copy(local_address.sun_path, sizeof local_address.sun_path - 1);
    const Server tcp(SOCK_STREAM, tcp_address);
    const Server udp(SOCK_DGRAM, udp_address);
    const Server local(SOCK_STREAM, local_address);
    const Tree tree{
        {"scale.cu", kernel_source},
        {"calls", fmt::format("socket().connect(('127.0.0.1', {}))\n"
                              "socket(type=SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {}))\n"
                              "socket(AF_UNIX).connect('{}')\n",
                              ntohs(tcp_address.sin_port), ntohs(udp_address.sin_port), local_address.sun_path)}};
    const std::string command = R"(while read -r call; do python3 -c "from socket import *; $call"; done <calls; )"
                                "nvcc scale.cu";
    CHECK(scan_without(refused, tree, {"--build", command}).status == 0);
    CHECK((!tcp.was_reached() && !udp.was_reached() && !local.was_reached()));
    CHECK(scan_without(refused, tree, {"--build", command, "--build-network"}).status == 0);
    CHECK((tcp.was_reached() && udp.was_reached() && !local.was_reached()));
}

TEST_CASE("where the kernel offers nothing, a build runs only with --build-unconfined") {
    if (!can_build({"gcc"})) {
        return;
    }
    const Tree outside;
    const Tree tree{{"scale.cu", kernel_source}};
    const std::string command = fmt::format("touch {}/ran && nvcc scale.cu", outside.path().string());
    const ProcessResult refusal = scan_without("namespaces,landlock", tree, {"--build", command});
    CHECK(refusal.status == 2);
    CHECK_THAT(refusal.err, Contains("--build-unconfined"));
    CHECK(!std::filesystem::exists(outside.path() / "ran"));
    CHECK(scan_without("namespaces,landlock", tree, {"--build", command, "--build-unconfined"}).status == 0);
    CHECK(std::filesystem::exists(outside.path() / "ran"));
}

TEST_CASE("objects behind a link to another disk are built again, in the copy") {
    const Tree disk{{"build/wait.o", "\177ELF"}};
    const Tree tree{{"wait.cu", "#include \"build/config.h\"\nint wait_for_gpu() { return WAIT(); }\n"},
                    {"scale.cu", kernel_source},
                    {"Makefile", "all: build/wait.o\n\tnvcc scale.cu -o build/scale\nbuild/wait.o: wait.cu\n"
                                 "\techo '#define WAIT cudaThreadSynchronize' >build/config.h\n\tnvcc -c $< -o $@\n"}};
    std::filesystem::create_symlink(disk.path() / "build", tree.path() / "build");
    std::filesystem::create_symlink(disk.path() / "build", disk.path() / "build/again");
    disk.write("build/wait.o", "\177ELF");
    if (can_build({"make"})) {
        const std::string before = state_of_tree(disk.path());
        const Report report = scan_built(tree, "make");
        CHECK(verdict_of(report, "cuda@12.4") == "ok");
        CHECK_THAT(verdict_of(report, "cuda@13.0"), Contains(" cudaThreadSynchronize"));
        CHECK(state_of_tree(disk.path()) == before);
    }
}

TEST_CASE("a check that writes to /tmp gets its true answer, and one that writes elsewhere is no answer") {
    const Tree outside;
    const Tree tree{{"scale.cu", kernel_source},
                    {"Makefile", "OUT = /tmp/gpucompat-test-check.o\n"
                                 "SM := $(shell echo 'int x;' | gcc -xc -c - -o $(OUT) && echo 70 || echo 80)\n"
                                 "all:\n\tnvcc -arch=sm_$(SM) scale.cu\n"}};
    if (can_build({"make"})) {
        CHECK(verdict_of(scan_built(tree, "make", "cuda@13.0"), "cuda@13.0") == "Makefile:2 sm_70");
        CHECK(!std::filesystem::exists("/tmp/gpucompat-test-check.o"));
        CHECK_THAT(
            verdict_of(scan_built(tree, "make OUT=" + (outside.path() / "o").string(), "cuda@13.0"), "cuda@13.0"),
            Contains("outside its copy"));
    }
}

TEST_CASE("no copy is left after a closed pipe") {
    const Tree tree{{"scale.cu", kernel_source}};
    const Tree temporary;
    if (can_build({"python3"})) {
        const char* const script = "import os, subprocess, sys\nreader, writer = os.pipe()\nos.close(reader)\n"
                                   "print(subprocess.call(sys.argv[1:], stdout=writer, stderr=writer), end='')\n";
        CHECK(run_process({"env", "TMPDIR=" + temporary.path().string(), "python3", "-c", script,
                           build_directory() / "gpucompat", "scan", "--sdk", sdk("cuda-12.4"), "--build",
                           "nvcc scale.cu"},
                          tree.path())
                  .out == std::to_string(-SIGPIPE));
        CHECK(std::filesystem::is_empty(temporary.path()));
    }
}

TEST_CASE("a scan without --build runs none of the build files") {
    const Tree outside;
    const std::string touch = "touch " + (outside.path() / "ran").string();
    const Tree tree{{"scale.cu", kernel_source},
                    {"Makefile", fmt::format("X := $(shell {0})\nall:\n\t+{0}\n\tnvcc $(X) scale.cu\n", touch)},
                    {"CMakeLists.txt", fmt::format("project(p CUDA)\nexecute_process(COMMAND {})\n", touch)},
                    {"setup.py", fmt::format("import os\nos.system('{}')\n", touch)},
                    {"configure", fmt::format("#!/bin/sh\n{}\n", touch)}};
    if (can_build({"make", "cmake", "python3"})) {
        const ProcessResult result = tree.gpucompat({"scan", "--sdk", sdk("cuda-12.4")});
        CHECK(result.status != 2);
        CHECK_THAT(result.err, !Contains("running the build"));
        CHECK(std::filesystem::is_empty(outside.path()));
    }
}

} // namespace gpucompat::test
