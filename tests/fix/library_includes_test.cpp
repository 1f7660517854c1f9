#include "base/io/json.h"
#include "base/syntax/text.h"
#include "knowledge/rules/library_headers.h"
#include "knowledge/rules/migration.h"
#include "knowledge/rules/rules.h"
#include "support/scanning.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace gpucompat;
using Catch::Contains;

TEST_CASE("each header of a template library is in the history, and each of its patterns has a name there", "[fix]") {
    const Rules known;
    const std::vector<std::string_view> all = known.history.all_names(Family::cuda);
    const Json scopes = resource_json("library-headers.json");
    for (const auto& [scope, headers] : scopes.items()) {
        for (const auto& [header, patterns] : headers.items()) {
            CAPTURE(header);
            CHECK_FALSE(known.history.releases_with_header(header).empty());
            for (const std::string pattern : patterns) {
                const std::string whole = std::string(scope).append("::").append(pattern);
                const auto name =
                    std::find_if(std::ranges::lower_bound(all, whole.substr(0, whole.find_first_of("*["))), all.end(),
                                 [&](std::string_view each) { return names_symbol({whole}, std::string(each)); });
                CAPTURE(whole);
                CHECK(library_header_for(name != all.end() ? *name : "") == header);
            }
        }
    }
}

TEST_CASE("a name that Thrust no longer brings in gets its include, beside Thrust's others", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4")) || !test::have(test::sdk("cuda-13.0"))) {
        return;
    }
    const test::Tree tree{
        {"a.cu",
         "#include <thrust/functional.h>\n#include <cstdio>\n\nthrust::iterator_traits<int *>::value_type a;\n"}};
    // With the real flags the history tells, and with inferred ones a release on which the line builds.
    std::vector<std::string> arguments = {"fix",   "--no-guards",         "--sdk", test::sdk("cuda-12.4"),
                                          "--sdk", test::sdk("cuda-13.0")};
    if (GENERATE(false, true)) {
        test::write_database(tree, {"a.cu"});
        arguments.insert(arguments.end(), {"-p", "."});
    }
    const ProcessResult result = tree.gpucompat(arguments);
    CAPTURE(result.err);
    CHECK_THAT(result.out,
               Contains(" #include <thrust/functional.h>\n+#include <thrust/iterator/iterator_traits.h>\n"));
}

TEST_CASE("--fetch downloads for the targets, and not for the other releases that a patch is checked on", "[fix]") {
    if (!test::have(test::sdk("cuda-12.4"))) {
        return;
    }
    const test::Tree tree{{"a.cu", "#include <thrust/version.h>\nint f() { return cudaThreadSynchronize(); }\n"}};
    // With no package manager at hand, each download that is tried is reported.
    const ProcessResult result =
        run_process({"env", "-i", "HOME=" + tree.path().string(), "PATH=" + tree.path().string(),
                     "GPUCOMPAT_NVIDIA_MIRROR=file:///no-mirror-in-tests", test::build_directory() / "gpucompat", "fix",
                     "a.cu", "--fetch", "--sdk", test::sdk("cuda-12.4"), "--target", "cuda@13.0"},
                    tree.path());
    CAPTURE(result.err);
    CHECK_THAT(result.out, Contains("cudaDeviceSynchronize"));
    CHECK_THAT(result.err, Contains("could not fetch the headers of CUDA 13.0"));
    CHECK_THAT(replaced(result.err, "headers of CUDA 13.0", ""), !Contains("headers of CUDA"));
}
