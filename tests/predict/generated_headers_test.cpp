#include "base/syntax/lexer.h"
#include "base/syntax/text.h"
#include "knowledge/predict/generated_headers.h"
#include "knowledge/predict/projection.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <algorithm>

using namespace gpucompat;
using namespace gpucompat::test;

namespace {

/// A release's generated headers, beside g++.
class GeneratedRelease {
public:
    GeneratedRelease(const Rules& rules, Release release, const std::string& lender)
        : rules_(rules), release_(release), drafts_(tree_.path()),
          folder_(generated_include_directory(rules, {release, {sdk(lender) / "include"}}, tree_.path(), drafts_)) {}

    const std::filesystem::path& folder() const { return folder_; }

    /// The main header of each component that the release has, of those that `toolkit` has too if it is given.
    std::string main_includes(const Toolkit* toolkit = nullptr) const {
        std::string source;
        for (const Component& component : layout_of(release_.family).components) {
            // Graphics interop needs OpenGL's headers. CUPTI repeats the runtime's parameter lists, and the supplement
            // does not date it along with them.
            const bool is_undated = toolkit == nullptr && component.name == "CUPTI";
            if (component.detail == Detail::declarations && !contains(component.marker, "_gl_") && !is_undated &&
                rules_.history.presence_of_header(component.marker, release_) == Presence::present &&
                (toolkit == nullptr || has_header(*toolkit, component.marker))) {
                source.insert(0, fmt::format("#include <{}>\n", component.marker));
            }
        }
        return source;
    }

    ProcessResult compile(const std::string& source, const std::filesystem::path& headers,
                          const std::string& mode) const {
        tree_.write("a.cpp", source);
        return run_process(
            {"g++", mode, "-o-", "-w", "-fno-access-control", "-D__HIP_PLATFORM_AMD__", "-isystem", headers, "a.cpp"},
            tree_.path());
    }

private:
    const Rules& rules_;
    Release release_;
    Tree tree_;
    Drafts drafts_;
    std::filesystem::path folder_;
};

/// A constant for the size and the alignment of each plain record that `preprocessed` defines, and for the offset of
/// each of its fields.
std::string layout_constants(const History& history, Release release, const std::string& preprocessed) {
    std::set<std::string_view> words;
    std::set<std::string_view> defined;
    const std::vector<Token> tokens = lex(preprocessed).tokens;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        (tokens[i + 1].text == "{" ? defined : words).insert(tokens[i].text);
    }
    std::string source;
    std::set<std::string> done;
    for (const HistoryHeader& header : history.headers(release.family)) {
        std::string record;
        for (const ProjectedEntry& projected : project_header(history, header, release)) {
            const Entry& entry = *projected.entry;
            if (entry.kind == EntryKind::record && !entry.name.empty() && !contains(entry.name, "::")) {
                const bool is_plain = !entry.text.starts_with("template") &&
                                      defined.contains(std::string_view(entry.text).substr(entry.text.rfind(' ') + 1));
                record = is_plain && done.insert(entry.name).second ? entry.name : "";
                source += record.empty()
                              ? ""
                              : fmt::format("long size_{0} = sizeof({0}), alignment_{0} = alignof({0});\n", record);
            } else if (entry.kind == EntryKind::field &&
                       entry.name == record + "::" + std::string(unqualified(entry.name)) &&
                       words.contains(unqualified(entry.name)) && !contains(entry.text, " : ") &&
                       done.insert(entry.name).second) {
                source += fmt::format("long offset_{0}_{1} = __builtin_offsetof({0}, {1});\n", record,
                                      unqualified(entry.name));
            }
        }
    }
    return source;
}

/// Each constant's label and value in an assembly listing.
std::set<std::string> constants_in(const std::string& assembly) {
    std::set<std::string> constants;
    const std::vector<std::string_view> lines = split(assembly, '\n');
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
        if (lines[i].starts_with("size_") || lines[i].starts_with("alignment_") || lines[i].starts_with("offset_")) {
            constants.insert(fmt::format("{}{}", lines[i], lines[i + 1]));
        }
    }
    return constants;
}

std::set<std::string> system_headers_in(const std::string& dependencies) {
    std::set<std::string> headers;
    for (const std::string_view word : split(dependencies, ' ')) {
        if (word.starts_with("/usr/")) {
            headers.emplace(trimmed(word));
        }
    }
    return headers;
}

std::vector<std::string> only_in_one(const std::set<std::string>& first, const std::set<std::string>& second) {
    std::vector<std::string> rest;
    std::ranges::set_symmetric_difference(first, second, std::back_inserter(rest));
    return rest;
}

} // namespace

TEST_CASE("generated headers have the layouts and bring in the system headers that the real ones do") {
    const std::string name = GENERATE("cuda-11.8", "cuda-13.0");
    if (!have(sdk(name))) {
        return;
    }
    INFO(name);
    const Rules rules;
    const Toolkit toolkit = identify_toolkits(sdk(name)).front();
    const GeneratedRelease generated(rules, toolkit.release, name);
    const std::filesystem::path real = sdk(name) / "include";
    const std::string includes = generated.main_includes(&toolkit);
    const std::string source =
        includes +
        layout_constants(rules.history, toolkit.release, generated.compile(includes, generated.folder(), "-E").out) +
        "long size_vector = sizeof(float3) + sizeof(double4), alignment_vector = alignof(float4) + alignof(short2);\n";
    const ProcessResult truth = generated.compile(source, real, "-S");
    REQUIRE(truth.err.substr(0, 2000).empty());
    REQUIRE(constants_in(truth.out).size() > 500);
    CHECK_THAT(
        only_in_one(constants_in(truth.out), constants_in(generated.compile(source, generated.folder(), "-S").out)),
        Catch::Equals(std::vector<std::string>()));
    CHECK_THAT(only_in_one(system_headers_in(generated.compile(includes, real, "-M").out),
                           system_headers_in(generated.compile(includes, generated.folder(), "-M").out)),
               Catch::Equals(std::vector<std::string>()));
}

TEST_CASE("a public header compiles alone when generated wherever the real one does") {
    const std::string name = GENERATE("cuda-13.0", "rocm-7.2");
    if (!have(sdk(name))) {
        return;
    }
    const Rules rules;
    const Toolkit toolkit = identify_toolkits(sdk(name)).front();
    const GeneratedRelease generated(rules, toolkit.release, name);
    std::size_t compiled = 0;
    for (const HistoryHeader& header : rules.history.headers(toolkit.release.family)) {
        if (!header.is_generated || !has_header(toolkit, header.path) || std::ranges::count(header.path, '/') > 1 ||
            header.path.starts_with("crt/") || !header.path.ends_with(".h")) {
            continue;
        }
        const std::string source = fmt::format("#include <{}>\n", header.path);
        const ProcessResult run = generated.compile(source, generated.folder(), "-fsyntax-only");
        INFO(name << ' ' << header.path << '\n' << run.err.substr(0, 600));
        CHECK((run.status == 0 || generated.compile(source, sdk(name) / "include", "-fsyntax-only").status != 0));
        compiled += run.status == 0 ? 1 : 0;
    }
    CHECK(compiled > 15);
}

TEST_CASE("the main headers of a release that was not extracted compile when generated") {
    const auto [target, lender] = GENERATE(table<std::string, std::string>({{"cuda@11.4", "cuda-12.4"},
                                                                            {"cuda@12.5", "cuda-12.4"},
                                                                            {"cuda@13.3", "cuda-12.4"},
                                                                            {"rocm@6.1", "rocm-6.4"},
                                                                            {"rocm@7.0", "rocm-6.4"}}));
    if (!have(sdk(lender))) {
        return;
    }
    const Rules rules;
    const GeneratedRelease generated(rules, *parse_release(target), lender);
    const ProcessResult run = generated.compile(generated.main_includes(), generated.folder(), "-fsyntax-only");
    INFO(target << '\n' << run.err.substr(0, 900));
    CHECK(run.status == 0);
}

TEST_CASE("a bare include of cuDNN or NCCL is ok on every known release") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{{"a.c", "#include <cudnn.h>\n"}, {"b.c", "#include <nccl.h>\n"}};
    for (const Caching caching : {Caching::off, Caching::on}) {
        ScanOptions options = options_for(tree, {"cuda-12.4"}, "cudnn@all,nccl@all");
        options.caching = caching;
        const Report report = scan(options);
        REQUIRE(report.targets.size() > 50);
        for (const Target& target : report.targets) {
            INFO(id_of(target.release));
            CHECK(target.status == Status::ok);
        }
    }
}

TEST_CASE("a call that trips a static_assert in the SDK's template is predicted to fail") {
    if (!have(sdk("rocm-6.4"))) {
        return;
    }
    const std::string kernel =
        "#include <hip/hip_runtime.h>\n__global__ void k(int* p) {{ *p = __shfl_sync({}, *p, 0); }}\n";
    for (const auto& [mask, is_right] : {std::pair("0xffffffffu", false), std::pair("~0ull", true)}) {
        const Tree tree{{"a.hip", fmt::format(fmt::runtime(kernel), mask)}};
        write_database(tree, {"a.hip"});
        const Report report = scan(options_for(tree, {"rocm-6.4"}, "rocm@7.2"));
        INFO(mask);
        CHECK((status_on(report, "rocm@7.2") == Status::ok) == is_right);
        CHECK(errors_on(report, "rocm@7.2").empty() == is_right);
    }
}

TEST_CASE("a switch takes away the deprecations that depend on it, and no others") {
    if (!have(sdk("cuda-12.4"))) {
        return;
    }
    const Tree tree{
        {"driver.c", "#include <cuda.h>\nint f(CUfunction k) { return cuFuncSetBlockShape(k, 1, 1, 1); }\n"},
        {"sparse.cpp", "#include <cusparse.h>\nint f(bsrsv2Info_t* i) { return cusparseCreateBsrsv2Info(i); }\n"}};
    const auto failing_with = [&](const std::string& flag) {
        write_database(tree, {"driver.c", "sparse.cpp"}, {"-Werror", flag});
        std::set<std::string> files;
        for (const std::string& error : errors_on(scan(options_for(tree, {"cuda-12.4"}, "cuda@12.8")), "cuda@12.8")) {
            files.insert(error.substr(0, error.find(':')));
        }
        return files;
    };
    CHECK(failing_with("-DCUDA_ENABLE_DEPRECATED") == std::set<std::string>{"sparse.cpp"});
    CHECK(failing_with("-DDISABLE_CUSPARSE_DEPRECATED") == std::set<std::string>{"driver.c"});
}
