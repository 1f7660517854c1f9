#include "differential/runnable.h"

#include "base/syntax/text.h"

#include <random>

namespace gpucompat::test::runnable {
namespace {

/// Code for three places. An `@` in it stands for what it is about.
struct Parts {
    std::string body = {};
    std::string before = {}; ///< Early in the function.
    std::string global = {}; ///< At file scope.
    bool is_cxx = false;
};

struct Function {
    std::string name;
    std::string arguments; ///< With `SIZE` and `WHERE` for a size and a device.
    std::string pointer;   ///< The declaration of a pointer to it, named `call`.
    std::string successor = {};
};

const std::vector<Function> ported_functions = {
    {"cudaThreadSynchronize", "", "cudaError_t (*call)(void)", "cudaDeviceSynchronize"},
    {"cudaThreadExit", "", "cudaError_t (*call)(void)", "cudaDeviceReset"},
    {"cudaThreadSetLimit", "cudaLimitStackSize, SIZE", "cudaError_t (*call)(enum cudaLimit, size_t)",
     "cudaDeviceSetLimit"},
    {"cudaMemAdvise", "NULL, SIZE, cudaMemAdviseSetAccessedBy, WHERE",
     "cudaError_t (*call)(const void *, size_t, enum cudaMemoryAdvise, int)"},
    {"cudaMemPrefetchAsync", "NULL, SIZE, WHERE, 0", "cudaError_t (*call)(const void *, size_t, int, cudaStream_t)"},
};

const std::vector<Function> other_functions = {
    {"cudaGraphAddDependencies", "NULL, NULL, NULL, SIZE",
     "cudaError_t (*call)(cudaGraph_t, const cudaGraphNode_t *, const cudaGraphNode_t *, size_t)"},
    {"cuCtxCreate", "NULL, SIZE, WHERE", "CUresult (*call)(CUcontext *, unsigned, CUdevice)"},
    {"cuMemAdvise", "0, SIZE, CU_MEM_ADVISE_SET_ACCESSED_BY, WHERE",
     "CUresult (*call)(CUdeviceptr, size_t, CUmem_advise, CUdevice)"},
};

constexpr const char* port_header = R"(#pragma once
#ifdef USE_HIP
#include <hip/hip_runtime_api.h>
#define cudaError_t hipError_t
#define cudaStream_t hipStream_t
#define cudaDeviceProp hipDeviceProp_t
#define cudaLimit hipLimit_t
#define cudaLimitStackSize hipLimitStackSize
#define cudaMemoryAdvise hipMemoryAdvise
#define cudaMemAdviseSetAccessedBy hipMemAdviseSetAccessedBy
#define cudaGetDevice hipGetDevice
#define cudaGetDeviceProperties hipGetDeviceProperties
#define cudaThreadSynchronize hipDeviceSynchronize
#define cudaThreadExit hipDeviceReset
#define cudaThreadSetLimit hipDeviceSetLimit
#define cudaMemAdvise hipMemAdvise
#define cudaMemPrefetchAsync hipMemPrefetchAsync
#else
#include <cuda_runtime_api.h>
#endif
)";

constexpr const char* common_header = R"(#pragma once
#include <stdio.h>
#include <string.h>
__attribute__((weak)) int show(long shown) { return printf("%ld\n", shown); }
__attribute__((weak)) unsigned counted(void) { static unsigned calls; show(++calls); return calls; }
)";

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    Project run() {
        is_cxx_ = one_in(2);
        is_ported_ = one_in(5);
        if (one_in(2)) {
            add_read();
        } else if (!is_ported_ && one_in(12)) {
            add_look_up();
        } else {
            add_call();
        }
        return assembled();
    }

private:
    bool one_in(unsigned count) { return random_() % count == 0; }

    template <typename Item>
    Item any(const std::vector<Item>& items) {
        return items[random_() % items.size()];
    }

    std::string word(const std::vector<std::string>& words) { return any(words); }

    /// Adds what one of `choices` needs beforehand, and returns its body.
    std::string take(std::vector<Parts> choices, const std::string& subject) {
        std::erase_if(choices, [&](const Parts& parts) { return parts.is_cxx && !is_cxx_; });
        const Parts parts = any(choices);
        before_ += parts.before.empty() ? "" : replaced(parts.before, "@", subject) + '\n';
        global_ += parts.global.empty() ? "" : replaced(parts.global, "@", subject) + '\n';
        return replaced(parts.body, "@", subject);
    }

    /// A statement that does `change`, in which `$` is `variable`, perhaps without naming that variable.
    std::string hidden(const std::string& change, const std::string& variable, const std::string& type) {
        const auto on = [&](const std::string& name) { return replaced(change, "$", name); };
        std::vector<Parts> ways = {
            {on("@") + ';'},
            {"STEP;", "", "#define STEP " + on("@")},
            {"STEP(@);", "", "#define STEP(it) " + on("it")},
            {on("(*alias)") + ';', type + " *alias = &@;"},
            {"step(&@);", "", "static void step(" + type + " *it) { " + on("(*it)") + "; }"},
            {"step();", "kept = &@;", "static " + type + " *kept;\nstatic void step(void) { " + on("(*kept)") + "; }"},
            {on("(*aliases[0])") + ';', type + " *aliases[] = {&@};"},
            {on("alias") + ';',
             word({type + " &alias = @;", "auto &&alias = @;", type + " &alias(@);", type + " &alias{@};",
                   "decltype((@)) alias = @;"}),
             "", true},
            {on("alias") + ';', "Alias alias = @;", "typedef " + type + " &Alias;", true},
            {"step();", "auto step = [&] { " + on("@") + "; };", "", true},
            {"step();", "auto step = [&it = @] { " + on("it") + "; };", "", true},
            {"step(@);", "", "static void step(" + type + " &it) { " + on("it") + "; }", true},
            {"{ Later later{@}; }", "", "struct Later { " + type + " &it; ~Later() { " + on("it") + "; } };", true},
            {"Step() << @;", "", "struct Step { void operator<<(" + type + " &it) { " + on("it") + "; } };", true},
            {on("(show(0) ? @ : @)") + ';', "", "", true},
        };
        if (contains(global_, ' ' + variable + ';') || contains(global_, ' ' + variable + " =")) {
            ways.insert(ways.end(), 4, {"step();", "", "static void step(void) { " + on("@") + "; }"});
        }
        return take(ways, variable);
    }

    /// A removed member is read, after something may have changed the struct or the device's number.
    void add_read() {
        const std::string device = take({{"dev", "int dev = 1;"},
                                         {"dev", "int dev = 1;"},
                                         {"dev", "int first = 0, dev = first + 1;"},
                                         {"dev", "static int dev = 1;"},
                                         {"dev", "", "static int dev = 1;"},
                                         {"state.id", "struct { int id; } state = {1};"},
                                         {"ids[1]", "int ids[2] = {0, 1};"},
                                         {"(*chosen)", "int number = 1; int *chosen = &number;"},
                                         {"CHOSEN", "int number = 1;", "#define CHOSEN number"}},
                                        "");
        const std::string object = take({{"p", "struct cudaDeviceProp p;"},
                                         {"p", "struct cudaDeviceProp p;"},
                                         {"p", "", "static struct cudaDeviceProp p;"},
                                         {"all[1]", "struct cudaDeviceProp all[2];"},
                                         {"gpu.p", "struct { struct cudaDeviceProp p; } gpu;"}},
                                        "");
        std::string member = word({"clockRate", "memoryClockRate", "computeMode", "deviceOverlap"});
        std::string change = word({"", "show(7);", "show(" + device + " + 1);"});
        if (one_in(3)) {
            change = hidden(word({"$ = 2", "++$", "$ += 1", "cudaGetDevice(&$)", "sscanf(\"2\", \"%d\", &$)"}), device,
                            "int");
        } else if (one_in(12)) {
            // A write makes each read of that member unsafe, in the whole batch.
            member = "kernelExecTimeoutEnabled";
            change = hidden("$." + member + " = 5", object, "struct cudaDeviceProp");
        } else if (one_in(3)) {
            change = hidden(word({"cudaGetDeviceProperties(&$, 2)", "memset(&$, 0, sizeof $)"}), object,
                            "struct cudaDeviceProp");
        }
        const std::string read = take(
            {{"show(@);"},
             {"{ int rate = @; show(rate); }"},
             {"if (@ > 2500) show(1); else show(0);"},
             {"SHOW(@);", "", "#define SHOW(what) show(what)"},
             {"show(-@ * 2 + (long)sizeof(@));"},
             {"show(kind(@));", "", "static int kind(int) { return 1; }\nstatic int kind(bool) { return 2; }", true}},
            object + '.' + member);
        const std::string fill = "cudaGetDeviceProperties(&" + object + ", " + device + ");";
        std::vector<std::string> orders = {
            "FILL\nCHANGE\nREAD",
            "FILL\nCHANGE\nREAD",
            "FILL\nREAD\nCHANGE",
            "FILL\nfor (int pass = 0; pass < 2; ++pass) {\nREAD\nCHANGE\n}",
            "for (int pass = 0; pass < 2; ++pass) {\nFILL\nREAD\nCHANGE\n}",
            "for (int pass = 0; pass < 2; ++pass) {\nif (pass == 0) FILL\nREAD\nCHANGE\n}",
            "int pass = 0;\nFILL\nagain:\nREAD\nCHANGE\nif (++pass < 2) goto again;",
        };
        if (is_cxx_) {
            orders.emplace_back("FILL\nauto report = [&] {\nREAD\n};\nCHANGE\nreport();");
        }
        body_ = replaced(replaced(replaced(word(orders), "FILL", fill), "CHANGE", change), "READ", read);
    }

    /// A function that was renamed or takes other parameters is called, pointed at or quoted.
    void add_call() {
        const Function function = any(is_ported_ || !one_in(3) ? ported_functions : other_functions);
        const std::string size = word({"64", "counted()", "sizeof(int) * 2"});
        const std::string arguments =
            '(' + replaced(replaced(function.arguments, "SIZE", size), "WHERE", word({"1", "-1", "1 + 1"})) + ')';
        const std::string call = function.name + arguments;
        std::vector<Parts> uses = {
            {"@;"},
            {"if (show(0) < 0)\n@;\nelse\nshow(1);\nif (show(0) > 0)\n@;"},
            {"if (@ == 0) show(1);"},
            {"while (@ != 0) {}\nshow(@);\n@;"},
            {"CHECK(@);", "", "#define CHECK(call) do { if ((call) != 0) puts(#call); } while (0)"},
            {"TWICE(@);", "", "#define TWICE(call) ((void)(call), (void)(call))"},
            {"ACT;", "", "#define ACT @"},
            {"ACT" + arguments + ';', "", "#define ACT " + function.name},
            {"call" + arguments + ';', function.pointer + " = " + word({"", "&"}) + function.name + ';'},
            {"call = " + function.name + ";\ncall" + arguments + ';', function.pointer + ';'},
            {"call" + arguments + ';', "", "static " + function.pointer + " = " + function.name + ';'},
            {'(' + function.name + ')' + arguments + ';'},
            {"act();", "",
             is_cxx_ ? "inline void act(void)\n{\n@;\n}"
                     : "inline void act(void)\n{\nif (@) {}\n}\nextern void act(void);"},
            {"Gpu<int>().act();", "", "template <typename T>\nstruct Gpu {\nvoid act() { @; }\n};", true},
            {"auto call = " + function.name + ";\ncall" + arguments + ';', "", "", true},
        };
        if (!function.successor.empty()) {
            const std::string& name = function.successor;
            uses.push_back({"puts(NAME_OF(" + function.name + "));", "", "#define NAME_OF(f) ((void)&f, #f)"});
            uses.push_back({"EACH(LIST);", "",
                            "#define EACH(visit) visit(" + function.name + ")\n#define LIST(f) ((void)&f, puts(#f))"});
            uses.push_back(
                {"act();", "",
                 "static void act(void);\n#define " + name + "(...) (act(), 0)\nstatic void act(void) { @; }"});
            uses.push_back({"Gpu()." + name + "();", "", "struct Gpu {\nint " + name + "() { return @; }\n};", true});
            uses.push_back(
                {"gpu::" + name + "();", "", "namespace gpu {\nstatic int " + name + "() { return @; }\n}", true});
        }
        if (one_in(6)) {
            add_header(call);
        } else {
            body_ = take(uses, call);
        }
    }

    /// The call is in the macro of a header that a program without any toolkit includes too.
    void add_header(const std::string& call) {
        project_.files["act.h"] = "#pragma once\n#define ACT() " + call + "\nenum { level = 3 };\n";
        project_.files["host" + extension()] =
            "#include \"common.h\"\n#include \"act.h\"\nint main(void) { return show(level) < 0; }\n";
        others_.push_back({{"host" + extension()}, {}, Build::Needs::nothing});
        global_ += "#include \"act.h\"\n";
        body_ = "ACT();";
    }

    void add_look_up() {
        global_ += "#include <cudaTypedefs.h>\n";
        body_ = "PFN_cuMemAdvise advise = NULL;\ncuGetProcAddress(\"cuMemAdvise\", (void **)&advise, 11030, 0, NULL);\n"
                "advise(0, 64, CU_MEM_ADVISE_SET_ACCESSED_BY, 2);";
    }

    std::string extension() const { return is_cxx_ ? ".cpp" : ".c"; }

    Project assembled() {
        const std::string head =
            std::string("#include \"common.h\"\n") +
            (is_ported_ ? "#include \"port.h\"\n" : "#include <cuda.h>\n#include <cuda_runtime_api.h>\n");
        // These are the names that a wrapper would like for its own variables.
        const std::string rivals = word({"", "", "int device, location, value, count, bytes, flags, properties;\n",
                                         "#define location 1\n#define value 2\n#define device 3\n"});
        const std::string function = "{\n" + before_ + body_ + "\nreturn 0;\n}\n";
        Build first = {{"main" + extension()}, {}};
        if (global_.empty() && rivals.empty() && one_in(2)) {
            project_.files["part" + extension()] = head + "\nint part(void)\n" + function;
            project_.files["main" + extension()] = head + "\nint part(void);\nstatic int own(void)\n" + function +
                                                   "int main(void) { return own() + part(); }\n";
            project_.files["unity" + extension()] =
                "#include \"main" + extension() + "\"\n#include \"part" + extension() + "\"\n";
            first.sources.push_back("part" + extension());
            others_.push_back({{"unity" + extension()}, {}});
        } else {
            project_.files["main" + extension()] = head + rivals + global_ + "\nint main(void)\n" + function;
        }
        project_.files["common.h"] = common_header;
        if (is_ported_) {
            project_.files["port.h"] = port_header;
            others_.push_back(
                {first.sources, {"-DUSE_HIP", "-D__HIP_PLATFORM_AMD__", "-Wno-unused-result"}, Build::Needs::rocm});
        }
        project_.builds = {first};
        project_.builds.insert(project_.builds.end(), others_.begin(), others_.end());
        for (Build& build : project_.builds) {
            build.flags.insert(build.flags.end(), {is_cxx_ ? "-std=c++17" : "-std=c99", "-Wshadow", "-Wundef",
                                                   "-Werror", "-Wno-deprecated-declarations"});
        }
        return project_;
    }

    std::mt19937 random_;
    bool is_cxx_ = false;
    bool is_ported_ = false;
    std::string global_;
    std::string before_;
    std::string body_;
    std::vector<Build> others_;
    Project project_;
};

} // namespace

std::string Project::text() const {
    std::string all;
    for (const auto& [name, content] : files) {
        all += is_one_of(name, {"common.h", "port.h"}) ? "" : "// " + name + '\n' + content;
    }
    return all;
}

Project project_for(unsigned seed) {
    return Generator(seed).run();
}

} // namespace gpucompat::test::runnable
