#include "frontend/parse/precompile/summary.h"

#include "base/syntax/lexer.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// A summary is a run of fields, each ended by a zero byte, and then the table of mentions.
class SummaryWriter {
public:
    void add(std::string_view field) { bytes.append(field).push_back('\0'); }
    void add(std::size_t number) { add(std::to_string(number)); }
    void add_bytes(std::string_view any) {
        add(any.size());
        bytes.append(any);
    }
    template <typename List>
    void add_all(const List& list) {
        add(list.size());
        for (const typename List::value_type& item : list) {
            add(item);
        }
    }

    std::string bytes;
};

class Summariser {
public:
    Summariser(const TranslationUnit& unit, const std::vector<CXCursor>& top_level, Locator& locator,
               const LayerRequest& layer)
        : unit_(unit), locator_(locator), is_for_project_(layer.origin == Precompiled::Origin::project) {
        if (layer.below != nullptr) {
            inherit(*layer.below);
        }
        for (const auto& [handle, file] : locator.files()) {
            if (handle != nullptr && file.path != hoisting_source &&
                indices_.emplace(file.path, files_.size()).second) {
                files_.push_back({file.path, layer.origin, {}, handle});
            }
        }
        for (const CXCursor cursor : top_level) {
            if (cursor.kind == CXCursor_InclusionDirective || cursor.kind == CXCursor_MacroDefinition) {
                read_directive(cursor);
            }
        }
        std::ranges::stable_sort(macros_, {}, &Definition::name);
        const auto inherited = static_cast<std::ptrdiff_t>(mentions_.size());
        for (std::size_t i = 0; i < files_.size(); ++i) {
            read_text(i);
        }
        std::sort(mentions_.begin() + inherited, mentions_.end());
        std::inplace_merge(mentions_.begin(), mentions_.begin() + inherited, mentions_.end());
    }

    void write(SummaryWriter& out) const {
        out.add(files_.size());
        for (const Header& file : files_) {
            out.add(file.path);
            out.add(static_cast<std::size_t>(file.origin));
            out.add(file.inclusion.value_or(0));
            out.add_all(file.includes);
        }
        out.add_all(spelled_);
        out.add_all(probed_);
        out.add(macros_.size());
        for (const Definition& macro : macros_) {
            out.add(macro.name);
            out.add(macro.text);
            out.add(macro.file);
        }
        const std::size_t start = out.bytes.size();
        out.bytes.resize(start + (mentions_.size() * sizeof(std::uint64_t)));
        std::ranges::copy(std::as_bytes(std::span(mentions_)),
                          std::as_writable_bytes(std::span(out.bytes)).subspan(start).begin());
    }

private:
    struct Header {
        std::string path;
        Precompiled::Origin origin = Precompiled::Origin::forced;
        std::set<std::size_t> includes;
        CXFile handle = nullptr; ///< Null for one of a layer below.
        std::optional<std::size_t> inclusion;
    };

    struct Definition {
        std::string name;
        std::string text;
        std::size_t file = 0;
    };

    void inherit(const Precompiled& below) {
        for (const Precompiled::File& file : below.files()) {
            indices_.emplace(file.path, files_.size());
            files_.push_back({std::string(file.path), file.origin, {file.includes.begin(), file.includes.end()}});
        }
        for (const Precompiled::Macro& macro : below.macros()) {
            macros_.push_back({std::string(macro.name), std::string(macro.definition), macro.file});
        }
        spelled_ = {below.spelled_includes().begin(), below.spelled_includes().end()};
        probed_ = {below.probed_includes().begin(), below.probed_includes().end()};
        mentions_ = below.mentions();
    }

    std::size_t index_of(CXFile handle) {
        const auto found = indices_.find(locator_.file(handle).path);
        return found == indices_.end() ? Precompiled::no_file : found->second;
    }

    void read_directive(CXCursor cursor) {
        CXFile const handle = expansion_of(clang_getCursorLocation(cursor)).file;
        const std::size_t home = index_of(handle);
        is_hoisting_ = is_hoisting_ || locator_.file(handle).path == hoisting_source;
        const bool in_project = locator_.file(handle).owner == Owner::project;
        if (cursor.kind == CXCursor_MacroDefinition) {
            if (!in_project) {
                macros_.push_back({name_of(cursor), definition_of(unit_, cursor), home});
            }
            return;
        }
        project_inclusions_ += in_project ? 1 : 0;
        if (const std::size_t included = index_of(clang_getIncludedFile(cursor)); included != Precompiled::no_file) {
            spelled_.insert(name_of(cursor));
            if (!is_hoisting_) {
                files_[included].origin = Precompiled::Origin::forced;
            } else if (is_for_project_) {
                take_for_project(included);
            }
            if (home != Precompiled::no_file) {
                files_[home].includes.insert(included);
            }
        } else {
            probed_.insert(name_of(cursor));
        }
    }

    void take_for_project(std::size_t first) {
        for (std::vector<std::size_t> pending = {first}; !pending.empty();) {
            Header& file = files_[pending.back()];
            pending.pop_back();
            if (file.origin != Precompiled::Origin::forced && !file.inclusion) {
                file.origin = Precompiled::Origin::project;
                file.inclusion = project_inclusions_;
                std::ranges::copy(file.includes, std::back_inserter(pending));
            }
        }
    }

    void read_text(std::size_t index) {
        const Header& file = files_[index];
        const std::string_view text = file.handle != nullptr ? text_of(unit_, file.handle) : "";
        const bool is_hoisted = file.origin != Precompiled::Origin::forced && !is_for_project_;
        if (!is_hoisted && !contains(text, "__has_include")) {
            return;
        }
        std::vector<std::uint64_t> names;
        const Lexed lexed = lex(text);
        for (std::size_t i = 0; i < lexed.tokens.size(); ++i) {
            const Token& token = lexed.tokens[i];
            if (token.kind == TokenKind::identifier && is_hoisted) {
                names.push_back(Precompiled::mention(token.text, index));
                if (i >= 2 && lexed.tokens[i - 1].text == "::" && lexed.tokens[i - 2].text == "using") {
                    names.push_back(Precompiled::mention(std::string("std::").append(token.text), index));
                }
            } else if (token.kind == TokenKind::header_name && token.text.size() > 2 && token.directive != no_index &&
                       !lexed.directives[token.directive].name.starts_with("include")) {
                probed_.emplace(token.text.substr(1, token.text.size() - 2));
            }
        }
        std::ranges::sort(names);
        std::ranges::unique_copy(names, std::back_inserter(mentions_));
    }

    const TranslationUnit& unit_;
    Locator& locator_;
    const bool is_for_project_;
    bool is_hoisting_ = false;
    std::size_t project_inclusions_ = 0;
    std::vector<Header> files_;
    std::unordered_map<std::string, std::size_t> indices_;
    std::set<std::string> spelled_;
    std::set<std::string> probed_;
    std::vector<Definition> macros_;
    std::vector<std::uint64_t> mentions_;
};

} // namespace

std::string summarise(const TranslationUnit& unit, const std::vector<CXCursor>& top_level, Locator& locator,
                      const LayerRequest& layer, const LayerOutcome& outcome) {
    std::vector<std::string_view> layers;
    if (layer.below != nullptr) {
        layers = layer.below->layers();
    }
    layers.emplace_back(layer.path.native());
    SummaryWriter out;
    out.add(outcome.is_usable ? 1U : std::size_t{0});
    out.add_all(layers);
    out.add_all(layer.origin == Precompiled::Origin::sdk ? layer.headers : std::vector<std::string>());
    out.add_bytes(outcome.project_part ? outcome.project_part->to_bytes() : "");
    Summariser(unit, top_level, locator, layer).write(out);
    return std::move(out.bytes);
}

} // namespace gpucompat
