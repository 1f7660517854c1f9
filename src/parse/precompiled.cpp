#include "parse/precompiled.h"

#include "io/digest.h"
#include "parse/locator.h"
#include "syntax/lexer.h"
#include "syntax/text.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace gpucompat {
namespace {

constexpr const char* hoisting_source = "/gpucompat-built-in/hoisted.h";
constexpr std::uint64_t file_bits = 0xFFFFU;

/// A summary is a run of fields, each ended by a zero byte, and then the table of mentions.
class SummaryWriter {
public:
    void add(std::string_view field) { bytes.append(field).push_back('\0'); }
    void add(std::size_t number) { add(std::to_string(number)); }
    template <typename List>
    void add_all(const List& list) {
        add(list.size());
        for (const typename List::value_type& item : list) {
            add(item);
        }
    }

    std::string bytes;
};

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
    std::vector<std::string_view> fields() {
        std::vector<std::string_view> list(number());
        std::ranges::generate(list, [this] { return field(); });
        return list;
    }

    std::string_view rest;
};

/// Gathers what a later parse cannot ask libclang for without loading the whole precompiled header.
class Summariser {
public:
    Summariser(const TranslationUnit& unit, Locator& locator) : unit_(unit), locator_(locator) {
        for (const auto& [handle, file] : locator.files()) {
            if (handle != nullptr && file.path != hoisting_source) {
                files_[file.path].handle = handle;
            }
        }
        std::size_t index = 0;
        for (auto& [path, file] : files_) {
            file.index = index++;
        }
        for (const CXCursor cursor : children_of(unit.cursor())) {
            if (cursor.kind == CXCursor_InclusionDirective || cursor.kind == CXCursor_MacroDefinition) {
                read_directive(cursor);
            }
        }
        std::ranges::stable_sort(macros_, {}, &Definition::name);
        for (const auto& [path, file] : files_) {
            read_text(file);
        }
        std::ranges::sort(mentions_);
    }

    void write(SummaryWriter& out) const {
        out.add(files_.size());
        for (const auto& [path, file] : files_) {
            out.add(path);
            out.add(file.is_forced ? 1U : std::size_t{0});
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
        CXFile handle = nullptr;
        std::size_t index = 0;
        bool is_forced = false;
        std::set<std::size_t> includes;
    };

    struct Definition {
        std::string name;
        std::string text;
        std::size_t file = 0;
    };

    void read_directive(CXCursor cursor) {
        const std::string& path = locator_.file(expansion_of(clang_getCursorLocation(cursor)).file).path;
        const auto home = files_.find(path);
        if (path == hoisting_source) {
            is_hoisting_ = true;
        } else if (cursor.kind == CXCursor_MacroDefinition) {
            macros_.push_back({name_of(cursor), definition_of(unit_, cursor),
                               home == files_.end() ? files_.size() : home->second.index});
        } else if (const auto included = files_.find(locator_.file(clang_getIncludedFile(cursor)).path);
                   included != files_.end()) {
            spelled_.insert(name_of(cursor));
            included->second.is_forced = included->second.is_forced || !is_hoisting_;
            if (home != files_.end()) {
                home->second.includes.insert(included->second.index);
            }
        } else {
            probed_.insert(name_of(cursor));
        }
    }

    void read_text(const Header& file) {
        std::size_t size = 0;
        const char* const start = clang_getFileContents(unit_.get(), file.handle, &size);
        const std::string_view text(start, start == nullptr ? 0 : size);
        if (file.is_forced && !contains(text, "__has_include")) {
            return;
        }
        std::vector<std::uint64_t> names;
        const Lexed lexed = lex(text);
        for (const Token& token : lexed.tokens) {
            if (token.kind == TokenKind::identifier && !file.is_forced) {
                names.push_back((hash_of(token.text) & ~file_bits) | file.index);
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
    bool is_hoisting_ = false;
    std::map<std::string, Header> files_;
    std::set<std::string> spelled_;
    std::set<std::string> probed_;
    std::vector<Definition> macros_;
    std::vector<std::uint64_t> mentions_;
};

} // namespace

std::string precompile(const ParseRequest& request, const std::vector<std::string>& headers,
                       const std::filesystem::path& path, const IsWeighty& is_weighty) {
    Overlay overlay = request.overlay;
    std::string& source = overlay[hoisting_source];
    for (const std::string& header : headers) {
        source.append("#include <").append(header).append(">\n");
    }
    std::vector<std::string> arguments = request.arguments;
    arguments.insert(arguments.end(), {"-Xclang", "-fpch-instantiate-templates"});
    const TranslationUnit unit(hoisting_source, arguments, overlay, ParseMode::precompiled);
    Locator locator(unit, request);
    Facts facts;
    read_diagnostics(unit, locator, facts);
    const bool is_usable =
        locator.files().size() < file_bits && std::ranges::none_of(facts.diagnostics, is_weighty) &&
        std::ranges::none_of(
            locator.files(),
            [](const std::pair<const CXFile, Locator::File>& each) { return each.second.owner == Owner::project; });
    SummaryWriter out;
    out.add(is_usable ? 1U : std::size_t{0});
    out.add_all(headers);
    Summariser(unit, locator).write(out);
    if (is_usable && clang_saveTranslationUnit(unit.get(), path.c_str(), CXSaveTranslationUnit_None) != 0) {
        throw Error("cannot write " + path.string());
    }
    return std::move(out.bytes);
}

Precompiled::Precompiled(std::filesystem::path path, std::string_view summary) : path_(std::move(path)) {
    SummaryReader in{summary};
    is_usable_ = in.number() != 0;
    headers_ = in.fields();
    files_.resize(in.number());
    for (File& file : files_) {
        file.path = in.field();
        file.is_forced = in.number() != 0;
        file.includes.resize(in.number());
        std::ranges::generate(file.includes, [&in] { return in.number(); });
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
    const auto found = std::ranges::lower_bound(files_, path, {}, &File::path);
    return found != files_.end() && found->path == path ? static_cast<std::size_t>(found - files_.begin())
                                                        : files_.size();
}

std::span<const Precompiled::Macro> Precompiled::macros_named(std::string_view name) const {
    const auto [first, end] = std::ranges::equal_range(macros_, name, {}, &Macro::name);
    return {first, end};
}

std::vector<std::size_t> Precompiled::files_naming(std::string_view name) const {
    const std::uint64_t hash = hash_of(name) & ~file_bits;
    std::vector<std::size_t> found;
    for (auto each = std::ranges::lower_bound(mentions_, hash); each != mentions_.end() && (*each & ~file_bits) == hash;
         ++each) {
        found.push_back(*each & file_bits);
    }
    return found;
}

std::vector<std::size_t> Precompiled::arrivals(const std::vector<Inclusion>& inclusions) const {
    std::vector<std::size_t> times(files_.size() + 1, no_index);
    times.back() = 0;
    for (std::size_t i = 0; i < inclusions.size(); ++i) {
        std::vector<std::size_t> pending = {index_of(inclusions[i].resolved)};
        while (!pending.empty()) {
            const std::size_t file = pending.back();
            pending.pop_back();
            if (times[file] == no_index) {
                times[file] = i + 1;
                pending.insert(pending.end(), files_[file].includes.begin(), files_[file].includes.end());
            }
        }
    }
    for (std::size_t i = 0; i < files_.size(); ++i) {
        times[i] = files_[i].is_forced ? 0 : times[i];
    }
    return times;
}

} // namespace gpucompat
