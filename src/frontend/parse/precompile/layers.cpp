#include "frontend/parse/precompile/layers.h"

#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "frontend/facts/diagnosis.h"
#include "frontend/parse/precompile/opening.h"
#include "knowledge/rules/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

namespace gpucompat {
namespace {

using Arguments = std::vector<std::string>;

/// A header of the project's is parsed once more, and written out, to be precompiled.
constexpr std::size_t units_for_project_layer = 3;

bool can_matter(const Diagnostic& diagnostic, const Unit& unit, const ParseRequest& request) {
    if (real_severity(diagnostic, unit) != RealSeverity::error) {
        return false;
    }
    const Meaning meaning = diagnose(diagnostic).meaning;
    return request.judges_sdk_headers || meaning == Meaning::refusal || meaning == Meaning::missing_header ||
           diagnostic.at.owner == Owner::project || diagnostic.at.file.empty() || diagnostic.is_instantiated ||
           std::ranges::count(diagnostic.macro_bodies, Owner::project, &SourceOffset::owner) > 0 ||
           std::ranges::count(diagnostic.notes, Owner::project,
                              [](const DiagnosticNote& note) { return note.at.owner; }) > 0;
}

/// What the command forces in may be the project's, so it is read after the precompiled headers.
Arguments without_forced_includes(Arguments arguments) {
    for (auto flag = arguments.begin(); (flag = std::ranges::find(arguments, "-include")) != arguments.end();) {
        arguments.erase(flag - 1, flag + 3);
    }
    return arguments;
}

/// The macro that an argument defines, unless the standard headers are likely to test it.
std::string_view macro_beyond_standard(std::string_view argument) {
    const std::string_view name = argument.starts_with("-D") ? argument.substr(2, argument.find('=') - 2) : "";
    const bool is_reserved = name == "__CUDACC__" || name == "__NVCC__" ||
                             (name.starts_with('_') && !name.starts_with("__CUDA") && !name.starts_with("__NVCC"));
    return is_reserved ? "" : name;
}

/// The layers that one parse can start from.
class Layers {
public:
    Layers(const LayerSource& source, const HeaderSet& headers, const ParseRequest& request)
        : source_(source), unit_(source.unit), headers_(headers), request_(request),
          arguments_(without_forced_includes(request.arguments)), leading_(source.leading),
          counts_as_error_([this](const Diagnostic& diagnostic) { return can_matter(diagnostic, unit_, request_); }) {}

    /// A parse that the layers may have changed is done again with fewer of them. Nothing means that it must be a plain
    /// one, so precompiling can cost time but never a verdict.
    std::optional<Facts> parse() {
        std::optional<Facts> facts = parse_from_project_layer();
        const Precompiled* const most =
            facts ? nullptr : with_sdk_headers(leading_.sdk.size(), source_.is_extra_pass ? 2 : 1);
        if (!facts) {
            facts = parse_from(most);
        }
        if (!facts && most != nullptr && !most->sdk_headers().empty()) {
            facts = parse_from(with_sdk_headers(0, 1));
        }
        return facts && !may_hide_missing_include(*facts) ? std::move(facts) : std::nullopt;
    }

private:
    std::optional<Facts> parse_from(const Precompiled* precompiled) const {
        return precompiled != nullptr ? parse_after(*precompiled, request_, counts_as_error_) : std::nullopt;
    }

    std::optional<Facts> parse_from_project_layer() {
        for (std::size_t i = 0; i < leading_.opening.size(); ++i) {
            if (const Precompiled* const precompiled = with_project_header(leading_.opening[i])) {
                return parse_past_opening(*precompiled, std::span(leading_.opening).first(i + 1), source_.sources,
                                          request_, counts_as_error_);
            }
        }
        return std::nullopt;
    }

    /// Clang drops code around an error, and with it any use of a standard header that the file never included. That
    /// is of no account once the release is broken or the file unchecked.
    bool may_hide_missing_include(const Facts& facts) const {
        bool has_error = false;
        for (const Diagnostic& diagnostic : facts.diagnostics) {
            if (!counts_as_error_(diagnostic)) {
                continue;
            }
            const Diagnosis diagnosis = diagnose(diagnostic);
            const bool names_sdk =
                std::ranges::any_of(diagnostic.notes,
                                    [](const DiagnosticNote& note) { return note.entity.has_value(); }) ||
                !source_.history.with_identifier(headers_.release.family, diagnosis.name).empty();
            if (diagnosis.meaning == Meaning::missing_header || names_sdk) {
                return false;
            }
            has_error = true;
        }
        return has_error;
    }

    /// Folders count in a key only if they shadow a header, which the layer's seal shows.
    StoredLayer& layer_for(Arguments arguments, const std::function<bool(const std::string&)>& is_keyed_folder,
                           std::string key) {
        key += fmt::format("\n{} {}\n", static_cast<int>(unit_.compiler), request_.judges_sdk_headers);
        for (const std::string& argument : arguments) {
            if (const std::string folder = directory_searched_by(argument); folder.empty() || is_keyed_folder(folder)) {
                key.append(argument).push_back('\0');
            }
        }
        ParseRequest request = request_;
        request.arguments = std::move(arguments);
        return layers_.emplace_back(source_.shelf, std::move(request), key);
    }

    bool is_outside_project(const std::string& folder) const {
        return request_.identify(folder + "/.").owner != Owner::project;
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
        const auto is_keyed = [this](const std::string& folder) {
            return is_outside_project(folder) &&
                   std::ranges::none_of(headers_.include_directories,
                                        [&](const std::filesystem::path& own) { return is_within(folder, own); });
        };
        StoredLayer& layer = layer_for(std::move(arguments), is_keyed, "standard");
        if (!layer.load() && source_.demand.wants_standard_headers(unit_)) {
            const std::vector<std::string_view> names = split(resource("prelude/precompiled.txt"), '\n');
            layer.build({.headers = {names.begin(), names.end()}}, counts_as_error_);
        }
        const Precompiled* const built = layer.get();
        const bool lacks_macro =
            built != nullptr && tried == nullptr && std::ranges::any_of(arguments_, [&](const std::string& argument) {
                return !macro_beyond_standard(argument).empty() && is_tested(*built, macro_beyond_standard(argument));
            });
        return lacks_macro ? standard_headers(built) : built;
    }

    static bool is_tested(const Precompiled& precompiled, std::string_view macro) {
        return !precompiled.files_naming(macro).empty();
    }

    /// The highest layer with no more than the first `count` headers of the SDK's. It builds one only for more units
    /// than `served`, the number that the layer above is built for.
    const Precompiled* with_sdk_headers(std::size_t count, std::size_t served) {
        const auto below = [&](std::size_t units) -> const Precompiled* {
            if (count > 0) {
                return with_sdk_headers(count - 1, units);
            }
            return leading_.has_standard && unit_.language != Language::c ? standard_headers() : nullptr;
        };
        if (count == 0 && unit_.language != Language::cuda) {
            return below(served);
        }
        const std::span<const std::string> headers = std::span(leading_.sdk).first(count);
        StoredLayer& layer = layer_for(
            arguments_, [this](const std::string& folder) { return is_outside_project(folder); },
            fmt::format("{} {}", leading_.has_standard, fmt::join(headers, " ")));
        const std::size_t units = source_.demand.units_starting_with(unit_, headers);
        if (!layer.load() && units > served) {
            layer.build({below(units), Precompiled::Origin::sdk, {headers.begin(), headers.end()}}, counts_as_error_);
        }
        return layer.get() != nullptr ? layer.get() : below(served);
    }

    /// None for a header that leaves some of the SDK's to the source, which would then have to parse those.
    const Precompiled* with_project_header(const OpeningHeader& header) {
        if (header.sdk_headers < leading_.sdk.size()) {
            return nullptr;
        }
        std::string key = fmt::format("{}\n{}\n{}", source_.root.string(), header.subject, leading_.has_standard);
        for (const auto& [path, text] : request_.overlay) {
            key += digest_of(path.string() + '\n' + text);
        }
        // Where the header does something that the SDK's could see, it has to read them itself, in its own order.
        for (const std::size_t hoisted : std::set<std::size_t, std::greater<>>{leading_.sdk.size(), 0}) {
            StoredLayer& layer =
                layer_for(arguments_, [](const std::string&) { return true; }, fmt::format("{} {}", key, hoisted));
            if (!layer.load() && source_.demand.units_opening_with(unit_, header) >= units_for_project_layer) {
                layer.build({with_sdk_headers(hoisted, 1), Precompiled::Origin::project, {header.subject}},
                            counts_as_error_);
            }
            if (layer.get() != nullptr || !layer.load()) {
                return layer.get();
            }
        }
        return nullptr;
    }

    const LayerSource& source_;
    const Unit& unit_;
    const HeaderSet& headers_;
    const ParseRequest& request_;
    const Arguments arguments_;
    const LeadingHeaders& leading_;
    const CountsAsError counts_as_error_;
    std::deque<StoredLayer> layers_;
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
