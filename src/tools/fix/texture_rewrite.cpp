#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "tools/fix/rewrites.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace fs = std::filesystem;
namespace {

TextEdit prefixed(const std::string& prefix, const Token& name) {
    return {name.offset, name.end(), prefix + std::string(name.text)};
}

/// Moves all the references that are compiled with one file to the stand-ins of a header, or none.
class ReferenceConversion {
public:
    ReferenceConversion(const BrokenUse& site, const Rewrite& rewrite) : site_(site), rewrite_(rewrite) {}

    Proposals run() {
        const fs::path header = header_path();
        SourceFiles files = site_.code.compiled_with(site_.file);
        std::erase(files, site_.code.source(header));
        // A typedef may stand in a header that comes later in the list.
        for (const auto step : {&ReferenceConversion::find_alias, &ReferenceConversion::convert_declaration,
                                &ReferenceConversion::convert_use}) {
            for (const SourceFile* const file : files) {
                for (std::size_t i = 0; i < file->tokens().size(); ++i) {
                    if (is_identifier(*file, i) && !is_one_of(file->spelling(i - 1), {".", "->"})) {
                        (this->*step)(*file, i);
                    }
                }
            }
        }
        if (!limit_.empty() || parts_.empty()) {
            return limit_.empty() ? Proposals() : Proposals{{.obstacle = limit_}};
        }
        for (Proposal& part : parts_) {
            const auto has_types = [&](const SourceFile* file) { return declaring_.contains(file); };
            if (has_types(part.file) || std::ranges::none_of(site_.code.included_by(*part.file), has_types)) {
                part.include(header);
            }
        }
        Proposal proposal = {&site_.file, site_.offset(), {}, {}, rewrite_.caveat, std::move(parts_)};
        if (const SourceFile& file = site_.code.source_or_new(header); file.text().empty()) {
            const std::string text(resource("compat/" + rewrite_.setting("header")));
            proposal.companions.push_back(appended(file, text));
        }
        return {proposal};
    }

private:
    bool is_among(const std::string& setting, std::string_view name) const {
        const auto list = rewrite_.settings.find(setting);
        return list != rewrite_.settings.end() && contains(list->second, name) &&
               std::ranges::count(split(list->second, ' '), name) > 0;
    }

    /// The `>` that ends the reference's type at `token`, or `no_index`.
    std::size_t end_of_type(const SourceFile& file, std::size_t token) const {
        const bool is_type = file.spelling(token + 1) == "<" && is_among("types", file.spelling(token)) &&
                             !(file.spelling(token - 1) == "::" && is_identifier(file, token - 2));
        return is_type ? closing_angle(file, token + 1) : no_index;
    }

    void refuse_if(bool holds, const SourceFile& file, std::size_t token, std::string_view what) {
        if (holds && limit_.empty()) {
            const std::string place = site_.code.place_text(file, file.tokens()[token].offset);
            limit_ = fmt::format("the rewrite to objects stops at {}, where {}", place, what);
        }
    }

    void add(const SourceFile& file, std::size_t token, std::vector<TextEdit> edits) {
        parts_.push_back({&file, file.tokens()[token].offset, std::move(edits), {}, ""});
    }

    void find_alias(const SourceFile& file, std::size_t token) {
        const std::size_t close = end_of_type(file, token);
        if (close != no_index && file.spelling(token - 1) == "typedef") {
            aliases_.insert(file.spelling(close + 1));
        } else if (close != no_index && file.spelling(token - 3) == "using") {
            aliases_.insert(file.spelling(token - 2));
        }
    }

    void convert_declaration(const SourceFile& file, std::size_t token) {
        const bool is_alias = aliases_.contains(file.spelling(token));
        const std::size_t close = is_alias ? token : end_of_type(file, token);
        if (close == no_index) {
            return;
        }
        const std::size_t open = enclosing_bracket(file, token);
        const bool at_file_scope = open == no_index || file.spelling(open - 2) == "extern" ||
                                   file.spelling(statement_start(file, open)) == "namespace";
        const std::size_t name = close + (file.spelling(close + 1) == "&" ? 2 : 1);
        const std::string_view before = file.spelling(token - 1);
        refuse_if(before == "extern", file, token, "a reference is shared between files");
        refuse_if(before == "static" && !at_file_scope, file, token, "a reference is a static member of a class");
        std::vector<TextEdit> edits;
        std::string prefix = is_alias ? "" : "compat_";
        if (is_identifier(file, name) && before != "typedef") {
            names_.insert(file.spelling(name));
            for (std::size_t next = name + 1; at_file_scope && file.spelling(next) == ","; next += 2) {
                names_.insert(file.spelling(next + 1));
            }
            if (at_file_scope) {
                prefix.insert(0, (before == "static" ? "" : "static ") + rewrite_.setting("storage") + ' ');
            }
            // A variable on the device has no constructor, so its arguments go to the modes on the host.
            if (at_file_scope && file.spelling(name + 1) == "(") {
                const Token& bracket = file.tokens()[name + 1];
                const std::string modes = replaced(rewrite_.setting("constructor"), "$name", file.spelling(name));
                edits.push_back({bracket.offset, bracket.end(), with_line_ends(";\n" + modes, file, bracket.offset)});
            }
        }
        if (!prefix.empty()) {
            edits.push_back(prefixed(prefix, file.tokens()[token]));
            declaring_.insert(&file);
            add(file, token, std::move(edits));
        }
    }

    void convert_use(const SourceFile& file, std::size_t token) {
        const Token& name = file.tokens()[token];
        refuse_if(is_among("refuses", name.text), file, token, std::string(name.text) + " has no stand-in");
        if (is_among("renames", name.text)) {
            declaring_.insert(&file);
            add(file, token, {prefixed("compat_", name)});
        } else if (file.spelling(token + 1) == "(" &&
                   (is_among("binds", name.text) || is_among("unbinds", name.text))) {
            std::vector<TextEdit> edits = {prefixed("compat_", name)};
            for (const TokenRange argument : arguments_of(file, token).value_or(std::vector<TokenRange>())) {
                if (file.spelling(argument.first) == "&" && argument.end == argument.first + 2 &&
                    names_.contains(file.spelling(argument.first + 1))) {
                    edits.push_back({begin_of(file, argument), file.tokens()[argument.first].end(), ""});
                }
            }
            add(file, token, std::move(edits));
        } else if (is_mode(file, token)) {
            std::vector<TextEdit> edits = {
                {name.offset, name.end(), fmt::format("{}({})", rewrite_.setting("modes"), name.text)}};
            std::size_t after = token + 3;
            after = file.spelling(after) == "[" ? file.matching_bracket(after) + 1 : after;
            if (is_assignment(file.spelling(after)) && !is_bound_next(file, token)) {
                add_update(file, token, edits);
            }
            add(file, token, std::move(edits));
        }
    }

    bool is_mode(const SourceFile& file, std::size_t token) const {
        return file.spelling(token + 1) == "." && names_.contains(file.spelling(token)) &&
               is_among("members", file.spelling(token + 2));
    }

    /// Whether a bind of the same reference runs next, with nothing between that could launch a kernel or leave.
    bool is_bound_next(const SourceFile& file, std::size_t token) const {
        const std::size_t end = function_around(file, token).end;
        for (std::size_t i = token; i < end; ++i) {
            const std::string_view word = file.spelling(i);
            if (word.starts_with("<<") || file.tokens()[i].directive != no_index ||
                is_one_of(word, {"{", "}", "if", "else", "for", "while", "return", "break", "continue", "goto", "throw",
                                 "?", "&&", "||"})) {
                return false;
            }
            if (file.spelling(i + 1) == "(" && is_among("binds", word)) {
                return std::ranges::any_of(
                    arguments_of(file, i).value_or(std::vector<TokenRange>()),
                    [&](TokenRange argument) { return file.spelling(argument.end - 1) == file.spelling(token); });
            }
            // A call that holds the bind, as a check of its status does, runs after it.
            if (word == "(" && !(file.spelling(i + 2) == "(" && is_among("binds", file.spelling(i + 1)))) {
                return false;
            }
        }
        return false;
    }

    /// A reference's modes count when a kernel is launched, and an object's when it is made.
    void add_update(const SourceFile& file, std::size_t token, std::vector<TextEdit>& edits) {
        const std::optional<TokenRange> statement = simple_statement(file, token);
        constexpr std::string_view limit = "a mode is set inside an expression";
        if (!statement) {
            refuse_if(true, file, token, limit);
            return;
        }
        const std::string call = fmt::format("{}({})", rewrite_.setting("update"), file.spelling(token));
        const bool stands_alone = statement->first == statement_start(file, token);
        const std::optional<Lines> lines = stands_alone ? guardable_lines(file, *statement) : std::nullopt;
        if (statement->first != token ||
            (stands_alone && is_mode(file, statement->end) && file.spelling(statement->end) == file.spelling(token))) {
            refuse_if(statement->first != token && !is_mode(file, statement->first), file, token, limit);
        } else if (lines) {
            const std::string_view indent = file.text().substr(lines->begin, begin_of(file, *statement) - lines->begin);
            const std::string line = with_line_ends(fmt::format("{}{};\n", indent, call), file, lines->begin);
            edits.push_back({lines->end, lines->end, line});
        } else {
            const std::size_t semicolon = file.tokens()[statement->end - 1].offset;
            edits.push_back({semicolon, semicolon, ", " + call});
        }
    }

    /// One that an earlier run wrote, or else in the deepest folder that holds all the files that fail.
    fs::path header_path() const {
        const std::string name = rewrite_.setting("header");
        for (const std::string& path : site_.code.files_holding("compat_")) {
            if (fs::path(path).filename() == name) {
                return path;
            }
        }
        fs::path folder = fs::path(site_.finding.place.file).parent_path();
        for (const Finding& finding : site_.code.report.findings) {
            while (!folder.empty() && !finding.place.file.starts_with(folder.string() + '/') &&
                   names_symbol(rewrite_.symbols, finding.symbol)) {
                folder = folder.parent_path();
            }
        }
        return fs::weakly_canonical(site_.code.report.root / folder) / name;
    }

    const BrokenUse& site_;
    const Rewrite& rewrite_;
    std::set<std::string_view> aliases_;
    std::set<std::string_view> names_;
    std::set<const SourceFile*> declaring_;
    std::vector<Proposal> parts_;
    std::string limit_; ///< The first that was met.
};

} // namespace

Proposals references_to_objects(const BrokenUse& site, const Rewrite& rewrite) {
    return site.manner == Manner::natural ? ReferenceConversion(site, rewrite).run() : Proposals();
}

} // namespace gpucompat::fix
