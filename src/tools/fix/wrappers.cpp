#include "tools/fix/wrappers.h"

#include "base/io/file.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat::fix {
namespace {

bool is_movable(const Preamble& preamble) {
    return !preamble.sdk_header.empty();
}

} // namespace

std::string check_side(const BrokenUse& site, const Proposal& proposal) {
    const bool adds_host_function = std::ranges::any_of(proposal.preambles, [](const Preamble& preamble) {
        return preamble.role == Preamble::Role::wrapper && contains(preamble.text, "inline ") &&
               !contains(preamble.text, "__device__");
    });
    return adds_host_function && site.finding.is_on_device
               ? "it is in device code, and what replaces it is a host function; pass the result in from the host"
               : "";
}

void move_wrappers(std::vector<Task>& tasks, ProjectCode& code, const fs::path& header) {
    const SourceFile& file = code.source_or_new(header);
    std::map<std::string, std::string> texts; // By symbol.
    for (Task& task : tasks) {
        if (task.proposals.empty() || task.best().preambles.size() != 1 || !is_movable(task.best().preambles.front())) {
            continue;
        }
        Proposal proposal = task.best();
        Preamble wrapper = proposal.preambles.front();
        rename_wrapper(proposal, wrapper, wrapper_name("", wrapper.symbol));
        const std::string text = with_line_ends(wrapper.text, file, 0);
        if (texts.try_emplace(wrapper.symbol, text).first->second != text ||
            contains(file.text(), wrapper.name + '(') != contains(file.text(), text)) {
            continue;
        }
        proposal.preambles.clear();
        proposal.include(file.path());
        for (const std::string& lines :
             {std::string("#pragma once\n"), include_of(wrapper.sdk_header).text, wrapper.text}) {
            if (!contains(file.text(), with_line_ends(lines, file, 0))) {
                const bool is_first = file.text().empty() && proposal.companions.empty();
                proposal.companions.push_back(appended(file, with_line_ends((is_first ? "" : "\n") + lines, file, 0)));
            }
        }
        task.proposals.insert(task.proposals.begin(), std::move(proposal));
    }
}

void part_wrappers(std::vector<Task>& tasks, ProjectCode& code) {
    for (const bool by_path : {false, true}) {
        std::map<std::string, std::set<std::string>> owners;
        std::vector<std::pair<Proposal*, Preamble*>> wrappers;
        for (Task& task : tasks) {
            for (Proposal& proposal : task.proposals) {
                for (Preamble& preamble : proposal.preambles) {
                    if (!preamble.symbol.empty() && !contains(proposal.file->text(), preamble.name)) {
                        wrappers.emplace_back(&proposal, &preamble);
                        owners[preamble.name].insert(proposal.file->path());
                    }
                }
            }
        }
        for (const auto& [proposal, wrapper] : wrappers) {
            if (owners[wrapper->name].size() > 1 || !code.files_holding(wrapper->name).empty()) {
                const fs::path path = display_path(proposal->file->path(), code.report.root);
                rename_wrapper(*proposal, *wrapper,
                               wrapper_name((by_path ? path : path.stem()).string(), wrapper->symbol));
            }
        }
    }
}

std::size_t files_with_equal_wrappers(const std::vector<const Task*>& tasks) {
    std::map<std::string, std::set<const SourceFile*>> users;
    for (const Task* const task : tasks) {
        for (const Preamble& preamble : task->best().preambles) {
            if (is_movable(preamble)) {
                const std::string text = replaced(preamble.text, preamble.name, wrapper_name("", preamble.symbol));
                users[text].insert(task->best().file);
            }
        }
    }
    std::set<const SourceFile*> files;
    for (auto& [text, sharing] : users) {
        if (sharing.size() > 1) {
            files.merge(sharing);
        }
    }
    return files.size();
}

} // namespace gpucompat::fix
