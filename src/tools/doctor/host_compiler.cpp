#include "tools/doctor/host_compiler.h"

#include "base/io/file.h"
#include "base/io/json.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::string_view identification = R"(#include <limits.h>
#ifdef __clang__
gpucompat_clang __clang_major__ __clang_minor__ __clang_patchlevel__
#else
gpucompat_gcc __GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__
#endif
gpucompat_glibc __GLIBC__ __GLIBC_MINOR__
)";

std::string header_text(const Toolkit& toolkit, const std::string& name) {
    for (const fs::path& folder : toolkit.include_directories) {
        if (std::optional<std::string> text = text_of(folder / name)) {
            return std::move(*text);
        }
    }
    return {};
}

bool applies(const Json& when, const HostCompiler& host, const Toolkit& toolkit) {
    const auto fits = [&when](const char* key, const Version& version) {
        return !when.contains(key) || in_range(version, when[key].get<std::string>());
    };
    // Distributions and users patch the header, so it is looked at, if the toolkit is at hand.
    return fits("cuda", numbers_of(toolkit.release)) && fits("glibc", host.glibc) &&
           fits("gcc", host.kind == Compiler::gcc ? host.version : Version()) &&
           (!when.contains("header") || toolkit.include_directories.empty() ||
            contains(header_text(toolkit, when["header"]), when["header_has"].get<std::string>()));
}

} // namespace

std::string HostCompiler::title() const {
    return (kind == Compiler::gcc ? "GCC " : "clang ") + dotted(version);
}

std::optional<HostCompiler> identify_host_compiler(std::vector<std::string> command, const fs::path& scratch) {
    write_file(scratch / "host.cpp", identification);
    command.insert(command.end(), {"-E", "host.cpp"});
    const std::string output = run_process(command, scratch, std::chrono::minutes(1)).out;
    // Line markers may stand between the numbers.
    std::string words;
    for (const std::string_view line : split(output, '\n')) {
        for (const std::string_view word : split(line.starts_with('#') ? "" : line, ' ')) {
            words.append(word).append(".");
        }
    }
    HostCompiler host = {Compiler::gcc, version_after(words, "gpucompat_gcc."),
                         version_after(words, "gpucompat_glibc.")};
    if (host.version.empty()) {
        host.kind = Compiler::clang;
        host.version = version_after(words, "gpucompat_clang.");
    }
    return host.version.empty() ? std::nullopt : std::optional(host);
}

std::vector<fs::path> installed_host_compilers(const Toolkit& toolkit, const Machine& machine) {
    std::vector<fs::path> compilers;
    const auto add = [&compilers](const fs::path& folder, std::string_view pattern) {
        std::ranges::move(matches_under(folder, pattern), std::back_inserter(compilers));
    };
    for (const fs::path& folder : machine.folders("PATH")) {
        add(fs::absolute(folder), "{g++,g++-[0-9]*,*-conda-linux-gnu-g++}");
    }
    add(machine.system_root, "opt/rh/*/root/usr/bin/g++");
    if (is_within(toolkit.root, resolved(store_directory())) || toolkit.origin == "--sdk") {
        add(toolkit.root.parent_path(), "host-gcc-*/bin/*-g++");
    }
    for (const fs::path& folder : machine.folders("PATH")) {
        add(fs::absolute(folder), "clang++{,-[0-9]*}");
    }
    std::set<fs::path> seen;
    std::erase_if(compilers, [&seen](const fs::path& compiler) { return !seen.insert(resolved(compiler)).second; });
    return compilers;
}

std::optional<int> newest_accepted(const Toolkit& toolkit, Compiler kind) {
    const std::string config = header_text(toolkit, "crt/host_config.h");
    if (kind == Compiler::clang) {
        // The tests before this one are for vendors' own builds of clang.
        const std::string_view test = "__clang_major__ >= ";
        const std::size_t at = config.rfind(test, config.find("unsupported clang version"));
        const Version refused = at == std::string::npos ? Version() : version_after(config.substr(at), test);
        return refused.empty() ? std::nullopt : std::optional(refused[0] - 1);
    }
    if (const Version newest = version_after(config, "#if __GNUC__ > "); !newest.empty()) {
        return newest[0];
    }
    for (const auto& [range, newest] : toolchain_facts()["newest_gcc"].items()) {
        if (config.empty() && in_range(numbers_of(toolkit.release), range)) {
            return newest.get<int>();
        }
    }
    return std::nullopt;
}

std::vector<Check> objections_to(const HostCompiler& host, const Toolkit& toolkit) {
    std::vector<Check> objections;
    if (const std::optional<int> newest = newest_accepted(toolkit, host.kind); newest && host.version[0] > *newest) {
        objections.push_back({"host-compiler", Health::error,
                              fmt::format("{} refuses {}: it takes {} {} at most", title_of(toolkit.release),
                                          host.title(), host.kind == Compiler::gcc ? "GCC" : "clang", *newest),
                              fmt::format("Install {}-{} and pass it to nvcc with -ccbin, or use a newer toolkit.",
                                          host.kind == Compiler::gcc ? "g++" : "clang++", *newest)});
    }
    for (const Json& fault : toolchain_facts()["faults"]) {
        if (fault.contains("when") && applies(fault["when"], host, toolkit)) {
            const bool is_library = fault["when"].contains("glibc");
            objections.push_back({is_library ? "c-library" : "host-compiler",
                                  fault["when"].value("without_standard", false) ? Health::warning : Health::error,
                                  fmt::format("{} with {}: {}", title_of(toolkit.release),
                                              is_library ? "glibc " + dotted(host.glibc) : host.title(),
                                              fault["message"].get<std::string>()),
                                  fault["advice"]});
        }
    }
    return objections;
}

} // namespace gpucompat
