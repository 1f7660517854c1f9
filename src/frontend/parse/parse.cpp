#include "frontend/parse/parse.h"

#include "frontend/parse/attempt.h"

namespace gpucompat {
namespace {

std::vector<std::string> arguments_after(const Precompiled* precompiled, std::vector<std::string> arguments) {
    if (precompiled != nullptr) {
        arguments.insert(arguments.end(), {"-Xclang", "-include-pch", "-Xclang", precompiled->layers.back()});
        // Standard headers are precompiled without the macros that they do not test, which clang would hold against
        // them.
        if (precompiled->origin == Precompiled::Origin::standard) {
            arguments.insert(arguments.end(), {"-Xclang", "-fno-validate-pch"});
        }
    }
    return arguments;
}

/// A shortcut that may have misled is given up, and the file parsed again.
std::optional<Facts> parse_from(const Precompiled* precompiled, const ParseRequest& request) {
    for (Attempt::Shortcuts shortcuts;;) {
        Attempt attempt(request, precompiled, nullptr, shortcuts);
        attempt.run(request.file, arguments_after(precompiled, request.arguments), request.overlay);
        switch (attempt.outcome) {
        case Attempt::Outcome::done:
            attempt.facts.main_file = request.file;
            attempt.facts.searched_directories = searched_directories(request.arguments);
            return std::move(attempt.facts);
        case Attempt::Outcome::memory_misled:
            shortcuts.spares_remembered = false;
            break;
        case Attempt::Outcome::trust_misled:
            shortcuts.trusts_libraries = false;
            break;
        case Attempt::Outcome::hoisting_misled:
            return std::nullopt;
        }
    }
}

} // namespace

Facts parse(const ParseRequest& request) {
    return *parse_from(nullptr, request);
}

std::optional<Facts> parse_after(const Precompiled& precompiled, const ParseRequest& request) {
    return parse_from(&precompiled, request);
}

Precompiled precompile(const ParseRequest& request, const LayerRequest& layer) {
    Overlay overlay = request.overlay;
    std::string& source = overlay[layer_source];
    for (const std::string& header : layer.headers) {
        source += "#include <" + header + ">\n";
    }
    std::vector<std::string> arguments = arguments_after(layer.below, request.arguments);
    arguments.insert(arguments.end(), {"-Xclang", "-fpch-instantiate-templates"});
    Attempt attempt(request, layer.below, &layer, {});
    attempt.run(layer_source, arguments, overlay, layer.draft);
    return std::move(attempt.summary);
}

} // namespace gpucompat
