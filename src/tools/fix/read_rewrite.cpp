#include "base/syntax/text.h"
#include "tools/fix/rewrites.h"
#include "tools/fix/value_use.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

/// Whether the member is neither assigned nor has its address taken.
bool is_read(const SourceFile& file, std::size_t member) {
    const std::optional<TokenRange> object = object_of(file, member);
    if (!object || is_assignment(file.spelling(member + 1))) {
        return false;
    }
    const std::string_view before = file.spelling(object->first - 1);
    return !is_one_of(before, {"++", "--", ">>"}) && (before != "&" || is_identifier(file, object->first - 2));
}

/// Whether the project also assigns to the member, so that a read need not give what the SDK stored.
bool is_also_written(const BrokenUse& site) {
    return std::ranges::any_of(site.code.report.findings, [&](const Finding& other) {
        const SourceFile* const file =
            other.symbol == site.finding.symbol ? site.code.source(other.place.file) : nullptr;
        const std::size_t member = file != nullptr ? file->token_at(other.place.line, other.place.column) : 0;
        return file != nullptr && member < file->tokens().size() && !is_read(*file, member);
    });
}

/// The function that gives the member's value. A build without the SDK has none that takes the device's number.
Preamble reader_for(const BrokenUse& site, const Branches& branches) {
    const Rewrite& rewrite = branches.rewrite();
    const std::string_view member = site.file.spelling(site.token);
    const std::string name = wrapper_name(site, member);
    const auto body = [](const Form& form) { return as_body(form.body); };
    const auto define = [&](const std::string& lines) {
        return inline_function(site, rewrite.setting("result"), name, rewrite.setting("parameter"), lines);
    };
    const auto for_each_build = [&](const Form& form) {
        return &form != &branches.original() ? define(body(form))
               : form.body.empty()           ? std::string()
                                             : fmt::format("#define {}(object) ((object)->{})\n", name, member);
    };
    return wrapper_of(site, member,
                      branches.spares_other_builds()
                          ? replaced(branches.guarded(for_each_build), "#else\n#endif", "#endif")
                          : define(branches.guarded(body)));
}

} // namespace

Proposals rewrite_read(const BrokenUse& site, const Rewrite& rewrite) {
    const SourceFile& file = site.file;
    const ReleaseSet present = site.code.history.releases_with(site.finding.symbol, site.failing.begin()->family);
    if (rewrite.forms.empty() || present.empty() || !is_read(file, site.token)) {
        return {};
    }
    // The read as it stands is one more form, which builds wherever the member is.
    Rewrite with_original = rewrite;
    const bool states_it = rewrite.forms.size() > 1;
    if (!states_it) {
        with_original.forms.insert(with_original.forms.begin(), Form())->on = {*present.begin(), *present.rbegin()};
    }
    const std::optional<Branches> branches = Branches::choose(site, with_original, with_original.forms.front());
    const bool needs_guard = branches && !states_it && !branches->is_plain();
    const std::optional<Lines> lines =
        needs_guard && branches->spares_other_builds() ? statement_to_guard(site) : std::nullopt;
    if (!branches || (needs_guard && !lines)) {
        return {};
    }
    Proposal proposal = branches->proposal(site);
    if (is_also_written(site)) {
        proposal.add_caveat("the project also writes this member, and the read no longer sees that");
    }
    const TokenRange object = object_of(file, site.token).value_or(TokenRange());
    const TokenRange read = {object.first, site.token + 1};
    const std::string& in_place = branches->all().front().form->text;
    std::string text = replaced(in_place, "$object.", file.written({object.first, site.token}));
    if (in_place.empty()) {
        const std::string filler = rewrite.setting("filled_by");
        const std::optional<TokenRange> argument = filler.empty() ? object : filled_from(site, filler);
        if (!argument) {
            return {};
        }
        proposal.preambles.push_back(reader_for(site, *branches));
        text = fmt::format("{}({}{})", proposal.preambles.back().name,
                           filler.empty() && file.spelling(object.end) == "." ? "&" : "",
                           file.joined(argument->first, argument->end));
    } else if (text.starts_with('(') && file.spelling(read.first - 1) == "(" && file.spelling(read.end) == ")") {
        text = text.substr(1, text.size() - 2);
    }
    proposal.edits = {{begin_of(file, read), end_of(file, read), text}};
    if (lines) {
        proposal.edits = branches->guard_lines(file, *lines, [&](const Form&) { return proposal.edits; });
    }
    return {proposal};
}

} // namespace gpucompat::fix
