#include "frontend/parse/precompile/layers.h"

#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/io/resource.h"
#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace gpucompat {
namespace {

using Arguments = std::vector<std::string>;

/// What the command forces in may be the project's, so it is read after the precompiled headers.
Arguments without_forced_includes(Arguments arguments) {
    for (auto flag = arguments.begin(); (flag = std::ranges::find(arguments, "-include")) != arguments.end();) {
        arguments.erase(flag - 1, flag + 3);
    }
    return arguments;
}

/// The macro that an argument defines or undefines, unless the standard headers are likely to test it.
std::string_view macro_beyond_standard(std::string_view argument) {
    const std::string_view name = macro_set_by(argument);
    const bool is_reserved = name == "__CUDACC__" || name == "__NVCC__" ||
                             (name.starts_with('_') && !name.starts_with("__CUDA") && !name.starts_with("__NVCC"));
    return is_reserved ? "" : name;
}

/// The layers that one parse can start from.
class Layers {
public:
    Layers(const LayerSource& source, const HeaderSet& headers, const ParseRequest& request)
        : source_(source), unit_(source.unit), headers_(headers), request_(request),
          arguments_(without_forced_includes(request.arguments)), leading_(source.leading) {}

    /// A parse that the layers may have changed is done again with fewer of them. Nothing means that it must be a plain
    /// one, so precompiling can cost time but never a verdict.
    std::optional<Facts> parse() {
        const Precompiled* const most = with_ordered_headers(
            source_.misled == request_.file ? 0 : leading_.ordered.size(), source_.is_extra_pass ? 2 : 1);
        std::optional<Facts> facts = parse_from(most);
        if (!facts && most != nullptr && !most->headers.empty()) {
            source_.misled = request_.file;
            facts = parse_from(with_ordered_headers(0, 1));
        }
        return facts && !may_hide_missing_include(*facts) ? std::move(facts) : std::nullopt;
    }

private:
    std::optional<Facts> parse_from(const Precompiled* precompiled) const {
        return precompiled != nullptr ? parse_after(*precompiled, request_) : std::nullopt;
    }

    /// Clang drops code around an error, and with it any use of a standard header that the file never included. That
    /// is of no account once the release is broken or the file unchecked.
    bool may_hide_missing_include(const Facts& facts) const {
        bool has_error = false;
        for (const Diagnostic& diagnostic : facts.diagnostics) {
            if (!can_matter(diagnostic, request_)) {
                continue;
            }
            const bool names_sdk =
                std::ranges::any_of(diagnostic.notes,
                                    [](const DiagnosticNote& note) { return note.entity.has_value(); }) ||
                !source_.history.with_identifier(headers_.release.family, diagnostic.name).empty();
            if (diagnostic.meaning == Meaning::missing_header || names_sdk) {
                return false;
            }
            has_error = true;
        }
        return has_error;
    }

    /// The project's folders, and those under `unkeyed`, count in a key only if they shadow a header, which the layer's
    /// seal shows.
    StoredLayer& layer_for(Arguments arguments, std::string key, std::span<const std::filesystem::path> unkeyed = {}) {
        const auto is_keyed = [&](const std::string& folder) {
            return request_.identify(folder + "/.").owner != Owner::project &&
                   std::ranges::none_of(unkeyed,
                                        [&](const std::filesystem::path& own) { return is_within(folder, own); });
        };
        key += fmt::format("\n{} {}\n", static_cast<int>(unit_.compiler), request_.judges_sdk_headers);
        for (const std::string& argument : arguments) {
            if (const std::string folder = directory_searched_by(argument); folder.empty() || is_keyed(folder)) {
                key.append(argument).push_back('\0');
            }
        }
        ParseRequest request = request_;
        request.arguments = std::move(arguments);
        return layers_.emplace_back(source_.store, std::move(request), key);
    }

    /// It serves every release and architecture, as it leaves out the toolkit and the macros that it does not test.
    /// HIP's compiler replaces standard headers with its own, so there it starts with what that forces in.
    const Precompiled* standard_headers(const Precompiled* tried = nullptr) {
        Arguments arguments = arguments_;
        std::erase_if(arguments, [&](const std::string& argument) {
            const std::string_view macro = macro_beyond_standard(argument);
            return argument.ends_with(nvcc_prelude_path) ||
                   (!macro.empty() && (tried == nullptr || !is_tested(*tried, macro)));
        });
        // As CUDA, clang lists every function in it, and loads them all at the end of each parse that starts from it.
        std::ranges::replace(arguments, std::string("-xcuda"), std::string("-xc++"));
        StoredLayer& layer = layer_for(std::move(arguments), "standard", headers_.include_directories);
        if (!layer.load() && source_.demand.wants_standard_headers(unit_)) {
            const std::vector<std::string_view> names = split(resource("prelude/precompiled.txt"), '\n');
            layer.build({.headers = {names.begin(), names.end()}});
        }
        const Precompiled* const built = layer.get();
        const bool lacks_macro =
            built != nullptr && tried == nullptr && std::ranges::any_of(arguments_, [&](const std::string& argument) {
                return !macro_beyond_standard(argument).empty() && is_tested(*built, macro_beyond_standard(argument));
            });
        return lacks_macro ? standard_headers(built) : built;
    }

    static bool is_tested(const Precompiled& precompiled, std::string_view macro) {
        return std::ranges::any_of(
            precompiled.files, [name = hash_of(macro)](const Precompiled::File& file) { return file.spells(name); });
    }

    /// The highest layer with no more than the first `count` ordered headers. It builds one only for more units
    /// than `served`, the number that the layer above is built for.
    const Precompiled* with_ordered_headers(std::size_t count, std::size_t served) {
        const auto below = [&](std::size_t units) -> const Precompiled* {
            if (count > 0) {
                return with_ordered_headers(count - 1, units);
            }
            return leading_.has_standard && unit_.language != Language::c ? standard_headers() : nullptr;
        };
        if (count == 0 && unit_.language != Language::cuda) {
            return below(served);
        }
        const std::span<const std::string> headers = std::span(leading_.ordered).first(count);
        StoredLayer& layer =
            layer_for(arguments_, fmt::format("{} {}", leading_.has_standard, fmt::join(headers, " ")));
        const std::size_t units = source_.demand.units_starting_with(unit_, headers);
        if (!layer.load() && units > served) {
            const Precompiled* const base = below(units);
            if (!has_failed_) {
                layer.build({base, Precompiled::Origin::ordered, {headers.begin(), headers.end()}});
            }
        }
        has_failed_ |= layer.get() == nullptr && layer.load();
        return layer.get() != nullptr ? layer.get() : below(served);
    }

    const LayerSource& source_;
    const Unit& unit_;
    const HeaderSet& headers_;
    const ParseRequest& request_;
    const Arguments arguments_;
    const LeadingHeaders& leading_;
    std::deque<StoredLayer> layers_;
    bool has_failed_ = false; ///< Some headers do not parse, so a layer with more of them would not either.
};

} // namespace

Facts parse_sharing_headers(const LayerSource& source, const HeaderSet& headers, const ParseRequest& request) {
    std::optional<Facts> facts;
    try {
        facts = request.questions.empty() ? Layers(source, headers, request).parse() : std::nullopt;
    } catch (const std::exception&) {
        facts.reset();
    }
    return facts ? std::move(*facts) : parse(request);
}

} // namespace gpucompat
