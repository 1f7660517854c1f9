// Reads the summary that summary.cpp writes.
#include "frontend/parse/precompile/precompiled.h"

#include "base/io/digest.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace gpucompat {
namespace {

class SummaryReader {
public:
    std::string_view field() {
        const std::string_view text = rest.substr(0, rest.find('\0'));
        rest = rest.substr(text.size() + 1);
        return text;
    }
    std::size_t number() {
        const std::string_view text = field();
        std::size_t value = 0;
        std::from_chars(text.begin(), text.end(), value);
        return value;
    }
    std::string_view bytes() {
        const std::size_t size = number();
        const std::string_view text = rest.substr(0, size);
        rest = rest.substr(size);
        return text;
    }
    std::vector<std::string_view> fields() {
        std::vector<std::string_view> list(number());
        std::ranges::generate(list, [this] { return field(); });
        return list;
    }

    std::string_view rest;
};

} // namespace

Precompiled::Precompiled(std::string_view summary) {
    SummaryReader in{summary};
    is_usable_ = in.number() != 0;
    layers_ = in.fields();
    sdk_headers_ = in.fields();
    if (const std::string_view part = in.bytes(); !part.empty()) {
        project_part_ = ProjectPart::from_bytes(part);
    }
    files_.resize(in.number());
    for (File& file : files_) {
        file.path = in.field();
        file.origin = static_cast<Origin>(in.number());
        file.inclusion = in.number();
        file.includes.resize(in.number());
        std::ranges::generate(file.includes, [&in] { return in.number(); });
        indices_.emplace(file.path, indices_.size());
    }
    spelled_includes_ = in.fields();
    probed_includes_ = in.fields();
    macros_.resize(in.number());
    for (Macro& macro : macros_) {
        macro = {in.field(), in.field(), in.number()};
    }
    mentions_.resize(in.rest.size() / sizeof(std::uint64_t));
    if (!mentions_.empty()) {
        std::memcpy(mentions_.data(), in.rest.data(), mentions_.size() * sizeof(std::uint64_t));
    }
}

std::size_t Precompiled::index_of(std::string_view path) const {
    const auto found = indices_.find(path);
    return found == indices_.end() ? no_file : found->second;
}

std::span<const Precompiled::Macro> Precompiled::macros_named(std::string_view name) const {
    const auto [first, end] = std::ranges::equal_range(macros_, name, {}, &Macro::name);
    return {first, end};
}

std::uint64_t Precompiled::mention(std::string_view name, std::size_t file) {
    return (hash_of(name) & ~std::uint64_t{no_file}) | file;
}

std::vector<std::size_t> Precompiled::files_naming(std::string_view name) const {
    const std::uint64_t first = mention(name, 0);
    std::vector<std::size_t> found;
    for (auto each = std::ranges::lower_bound(mentions_, first); each != mentions_.end() && *each - first < no_file;
         ++each) {
        found.push_back(*each - first);
    }
    return found;
}

std::vector<std::string> arguments_after(const Precompiled& precompiled, std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"-Xclang", "-include-pch", "-Xclang", std::string(precompiled.layers().back())});
    // Standard headers are precompiled without the macros that they do not test, which clang would hold against them.
    if (std::ranges::all_of(precompiled.files(), [](const Precompiled::File& file) {
            return file.origin == Precompiled::Origin::standard;
        })) {
        arguments.insert(arguments.end(), {"-Xclang", "-fno-validate-pch"});
    }
    return arguments;
}

} // namespace gpucompat
