#include "tools/fix/assembly.h"

#include "base/syntax/text.h"
#include "tools/fix/wrappers.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

struct SharedPreamble {
    Preamble preamble;
    std::vector<const Task*> owners;
    std::vector<std::size_t> anchors;
};

/// Where a preamble goes, and the test that keeps it out of builds that leave out all its sites.
struct Placement {
    Gap gap;
    std::string condition;
};

std::string condition_from(const SourceFile& file, std::size_t depth,
                           const std::vector<std::vector<BranchPath>>& sites) {
    std::vector<std::string> alternatives;
    for (const std::vector<BranchPath>& open : sites) {
        std::vector<std::string> terms;
        for (std::size_t i = depth; i < open.size(); ++i) {
            terms.push_back(branch_condition(file, open[i]));
        }
        if (terms.empty()) {
            return "";
        }
        if (const std::string condition = conjunction(terms); std::ranges::count(alternatives, condition) == 0) {
            alternatives.push_back(condition);
        }
    }
    return alternatives.size() == 1 ? alternatives.front() : fmt::format("({})", fmt::join(alternatives, ") || ("));
}

/// A wrapper goes just before the declaration that first needs it, and an include after those of its own library, or
/// else after all.
Placement place(const SourceFile& file, const SharedPreamble& shared) {
    std::vector<std::vector<BranchPath>> sites;
    std::ranges::transform(shared.anchors, std::back_inserter(sites), std::bind_front(open_branches, std::cref(file)));
    std::vector<Gap> gaps = gaps_before(file, std::ranges::min(shared.anchors));
    std::ranges::reverse(gaps);
    const std::string_view library =
        std::string_view(shared.preamble.text).substr(0, shared.preamble.text.find('/') + 1);
    for (const Gap& gap : library.starts_with("#include <") ? gaps : std::vector<Gap>()) {
        if (gap.include != no_index && open_branches(file, gap.offset).empty() &&
            file.text().substr(file.directives()[gap.include].begin).starts_with(library)) {
            return {gap, condition_from(file, 0, sites)};
        }
    }
    std::optional<Placement> nearest;
    Placement highest;
    for (const Gap& gap : gaps) {
        const std::vector<BranchPath> open = open_branches(file, gap.offset);
        const auto encloses = [&](const std::vector<BranchPath>& site) {
            return std::ranges::mismatch(open, site).in1 == open.end();
        };
        if (!std::ranges::all_of(sites, encloses)) {
            // An include in another branch may be what declares the names, so nothing moves above it.
            if (nearest && gap.include != no_index) {
                return highest;
            }
            continue;
        }
        Placement here = {gap, condition_from(file, open.size(), sites)};
        nearest = nearest.value_or(here);
        highest = here;
        if (shared.preamble.role != Preamble::Role::include || !here.condition.empty()) {
            break;
        }
        if (gap.include != no_index) {
            return here;
        }
    }
    return nearest.value_or(Placement{gaps.back(), ""});
}

class FileAssembler {
public:
    explicit FileAssembler(const SourceFile& file) : file_(file) {}

    bool has_room_for(const Proposal& proposal) const {
        return std::ranges::find_first_of(edits_, proposal.edits, clash, &OwnedEdit::edit) == edits_.end();
    }

    void add(const Task& task, Proposal proposal) {
        for (Preamble& preamble : proposal.preambles) {
            choose_name(proposal, preamble);
        }
        // Two guards that end alike each need their #endif, so only a wholly equal proposal shares insertions.
        const auto is_made = [&](const TextEdit& edit) {
            return std::ranges::count(edits_, edit, &OwnedEdit::edit) > 0;
        };
        const bool repeats = std::ranges::all_of(proposal.edits, is_made);
        for (const TextEdit& edit : proposal.edits) {
            if (repeats || (edit.begin < edit.end && is_made(edit))) {
                std::ranges::find(edits_, edit, &OwnedEdit::edit)->owners.push_back(&task);
            } else {
                edits_.push_back({edit, {&task}});
            }
        }
        for (const Preamble& preamble : proposal.preambles) {
            auto shared =
                std::ranges::find(preambles_, preamble.text, [](const SharedPreamble& s) { return s.preamble.text; });
            shared = shared != preambles_.end() ? shared : preambles_.insert(shared, {preamble, {}, {}});
            shared->owners.push_back(&task);
            shared->anchors.push_back(proposal.anchor);
        }
    }

    EditedFile finish() {
        std::ranges::stable_sort(preambles_, {}, [](const SharedPreamble& shared) { return shared.preamble.role; });
        std::vector<OwnedEdit> all;
        std::map<std::size_t, std::size_t> last_block; // By offset, the index in `all`.
        for (const SharedPreamble& shared : preambles_) {
            const bool is_include = shared.preamble.role == Preamble::Role::include;
            if (!is_include && is_there(shared.preamble, std::ranges::min(shared.anchors))) {
                continue;
            }
            const auto [gap, condition] = place(file_, shared);
            std::string text = with_indentation(shared.preamble.text, file_);
            text = condition.empty() ? text : fmt::format("#if {}\n{}#endif\n", condition, text);
            if (!is_include) {
                text.insert(0, gap.offset > file_.offset_of(1, 1) || last_block.contains(gap.offset) ? "\n" : "");
            }
            if (!is_include ||
                (gap.include == no_index && !file_.line_text(file_.line_of(gap.offset)).starts_with('#'))) {
                last_block[gap.offset] = all.size();
            }
            all.push_back({{gap.offset, gap.offset, with_line_ends(text, file_, gap.offset)}, shared.owners});
        }
        for (const auto& [offset, index] : last_block) {
            const bool is_blank = trimmed(file_.line_text(file_.line_of(offset))).empty();
            all[index].edit.text += is_blank ? "" : with_line_ends("\n", file_, offset);
        }
        all.insert(all.end(), edits_.begin(), edits_.end());
        std::ranges::stable_sort(all, {},
                                 [](const OwnedEdit& owned) { return std::pair(owned.edit.begin, owned.edit.end); });
        std::vector<TextEdit> plain;
        std::ranges::transform(all, std::back_inserter(plain), &OwnedEdit::edit);
        return {&file_, std::move(all), edited(file_.text(), 0, file_.text().size(), std::move(plain))};
    }

private:
    /// Whether an earlier run wrote it before `anchor`, outside every conditional that `anchor` is outside of.
    bool is_there(const Preamble& preamble, std::size_t anchor) const {
        const std::size_t found =
            file_.text().find(with_line_ends(with_indentation(preamble.text, file_), file_, anchor));
        if (found >= anchor) {
            return false;
        }
        const std::vector<BranchPath> open = open_branches(file_, found);
        return std::ranges::mismatch(open, open_branches(file_, anchor)).in1 == open.end();
    }

    /// Numbers a wrapper whose name the file, or another wrapper, already has.
    void choose_name(Proposal& proposal, Preamble& preamble) const {
        const std::string wanted = preamble.name;
        const auto is_rival = [&](const Preamble& other) {
            return other.name == preamble.name && other.text != preamble.text;
        };
        const auto is_taken = [&] {
            return std::ranges::any_of(preambles_, is_rival, &SharedPreamble::preamble) ||
                   (std::ranges::count(file_.tokens(), preamble.name, &Token::text) > 0 &&
                    !is_there(preamble, proposal.anchor));
        };
        for (int number = 2; !wanted.empty() && is_taken(); ++number) {
            rename_wrapper(proposal, preamble, fmt::format("{}_{}", wanted, number));
        }
    }

    const SourceFile& file_;
    std::vector<OwnedEdit> edits_;
    std::vector<SharedPreamble> preambles_;
};

} // namespace

std::pair<const OwnedEdit*, std::size_t> EditedFile::origin_of(std::size_t offset) const {
    for (const OwnedEdit& owned : edits) {
        if (offset < owned.edit.begin) {
            break;
        }
        if (offset < owned.edit.begin + owned.edit.text.size()) {
            return {&owned, owned.edit.begin};
        }
        offset = offset - owned.edit.text.size() + (owned.edit.end - owned.edit.begin);
    }
    return {nullptr, offset};
}

Assembly assemble(const std::vector<const Task*>& tasks) {
    Assembly assembly;
    std::map<const SourceFile*, FileAssembler> assemblers;
    for (const Task* const task : tasks) {
        const std::vector<const Proposal*> parts = task->best().parts();
        const bool fits = std::ranges::all_of(parts, [&](const Proposal* part) {
            return !assemblers.contains(part->file) || assemblers.at(part->file).has_room_for(*part);
        });
        for (const Proposal* const part : fits ? parts : std::vector<const Proposal*>()) {
            assemblers.try_emplace(part->file, *part->file).first->second.add(*task, *part);
        }
        (fits ? assembly.applied : assembly.deferred).push_back(task);
    }
    for (auto& [file, assembler] : assemblers) {
        assembly.files[file->path()] = assembler.finish();
    }
    return assembly;
}

} // namespace gpucompat::fix
