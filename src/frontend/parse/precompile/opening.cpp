#include "frontend/parse/precompile/opening.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// If this is wrong the header is read twice, which `parse_after` refuses.
bool seems_guarded(const SourceFile& header) {
    const std::vector<Directive>& lines = header.directives();
    return (!lines.empty() && lines.front().name == "ifndef") || std::ranges::any_of(lines, [&](const Directive& line) {
               return line.name == "pragma" && header.spelling(line.first_token) == "once";
           });
}

} // namespace

std::optional<Facts> parse_past_opening(const Precompiled& precompiled, std::span<const OpeningHeader> chain,
                                        Sources& sources, const ParseRequest& request,
                                        const CountsAsError& counts_as_error) {
    const std::string& path = precompiled.project_part()->header;
    const SourceFile* const header = sources.find(path);
    if (header == nullptr) {
        return std::nullopt;
    }
    // #import looks for a file as #include does, but passes over one that was read, then and ever after.
    const bool needs_import = !seems_guarded(*header);
    Overlay overlay = request.overlay;
    if (needs_import) {
        const SourceFile& includer = *sources.find(chain.back().includer);
        const Token& word = includer.tokens()[includer.token_at(chain.back().offset) + 1];
        overlay.try_emplace(includer.path(), includer.text())
            .first->second.replace(word.offset, word.text.size(), "import ");
    }
    const ParseRequest changed{request.file,     request.arguments,    overlay,
                               request.identify, request.checks_sides, request.judges_sdk_headers};
    std::optional<Facts> facts = parse_after(precompiled, changed, counts_as_error);
    const auto is_link = [](const OpeningHeader& link, const Inclusion& inclusion) {
        return inclusion.at.file == link.includer && inclusion.at.offset == link.offset &&
               inclusion.resolved == link.path;
    };
    const bool opens_so = facts && chain.back().path == path &&
                          std::ranges::mismatch(chain, facts->inclusions, is_link).in1 == chain.end() &&
                          (!needs_import || std::ranges::count(facts->inclusions, path, &Inclusion::resolved) == 1);
    return opens_so ? std::move(facts) : std::nullopt;
}

} // namespace gpucompat
