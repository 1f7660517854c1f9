#include "commands/project/include_graph.h"

#include "base/io/encoding.h"
#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"
#include "knowledge/rules/pytorch.h"
#include "machine/sdk/folders.h"

#include <algorithm>
#include <queue>

namespace gpucompat {
namespace {

std::vector<std::string> values_of(const std::vector<std::string>& arguments,
                                   std::initializer_list<std::string_view> options) {
    std::vector<std::string> values;
    for (const std::string_view option : options) {
        for (const std::string& argument : arguments) {
            if (argument.starts_with(option)) {
                values.push_back(argument.substr(option.size()));
            }
        }
    }
    return values;
}

/// The headers that `#include MACRO` may mean: each that is the whole value of a macro of the files or of the command.
std::set<std::string> headers_in_macros(const Reach& reach, const Unit& unit) {
    std::vector<std::string> values = values_of(unit.arguments, {"-D"});
    for (std::string& value : values) {
        value.erase(0, value.find('=') + 1);
    }
    for (const ReachedFile& reached : reach.files) {
        const SourceFile* const file = reached.outline->directives.get();
        for (std::size_t i = 0; file != nullptr && i < file->directives().size(); ++i) {
            if (const Directive& line = file->directives()[i];
                line.name == "define" && line.first_token + 1 < line.end_token) {
                values.push_back(file->joined(line.first_token + 1, line.end_token));
            }
        }
    }
    std::set<std::string> headers;
    for (std::string& value : values) {
        std::erase(value, ' ');
        if (value.size() > 2 &&
            ((value.front() == '<' && value.back() == '>') || (value.front() == '"' && value.back() == '"'))) {
            headers.insert(value.substr(1, value.size() - 2));
        }
    }
    return headers;
}

struct NeededFolder {
    std::string_view path;
    bool by_angle_brackets = false;
};

/// The folders nearest to the unit come first. One that holds a namesake of a standard or SDK header is searched in
/// a way that keeps the real one in front.
std::vector<std::string> search_flags(std::vector<NeededFolder> folders, std::string_view unit,
                                      const HeaderIndex& index) {
    std::ranges::stable_sort(folders, std::greater(), [unit](const NeededFolder& folder) {
        const auto parting = std::ranges::mismatch(folder.path, unit).in1;
        return std::count(folder.path.begin(), parting, '/');
    });
    std::vector<std::string> flags;
    for (const auto& [path, by_angle_brackets] : folders) {
        const bool is_standard = index.holds_standard_name(path);
        const bool goes_last = index.holds_sdk_name(path) || (is_standard && by_angle_brackets);
        flags.push_back((goes_last     ? "-idirafter"
                         : is_standard ? "-iquote"
                                       : "-I") +
                        std::string(path.substr(0, std::max<std::size_t>(path.size(), 2) - 1)));
    }
    return flags;
}

} // namespace

IncludeGraph::IncludeGraph(HeaderFamily family_of, fs::path root, Overlay overlay)
    : family_of_(std::move(family_of)), root_(std::move(root)), overlay_(std::move(overlay)) {}

IncludeGraph::Node& IncludeGraph::node_for(const std::string& canonical_path) {
    return nodes_.try_emplace(canonical_path, Node{.path = canonical_path}).first->second;
}

IncludeGraph::Node* IncludeGraph::find(const std::string& path) {
    const auto [entry, is_new] = found_.try_emplace(path, nullptr);
    std::error_code ignored;
    if (is_new && (fs::is_regular_file(path, ignored) ||
                   (!overlay_.empty() && overlay_.contains(fs::path(path).lexically_normal())))) {
        entry->second = &node_for(resolved(path));
    }
    return entry->second;
}

IncludeGraph::Guess IncludeGraph::find_in(const std::vector<std::string>& folders, const std::string& spelled) {
    const std::optional<std::string> path =
        find_header(spelled, folders, [this](const std::string& each) { return find(each) != nullptr; });
    if (!path) {
        return {};
    }
    const auto& [kept_path, node] = *found_.find(*path);
    return {node, std::string_view(kept_path).substr(0, path->size() - spelled.size())};
}

const IncludeGraph::Name& IncludeGraph::name_for(const std::string& spelled) {
    const auto [entry, is_new] = names_.try_emplace(spelled);
    if (is_new) {
        entry->second = {spelled, family_of_(spelled), is_standard_header(spelled), is_pytorch_header(spelled)};
    }
    return entry->second;
}

void IncludeGraph::read(Node& node) {
    node.is_read = true;
    try {
        const auto replacement = overlay_.find(node.path);
        std::string text = replacement != overlay_.end() ? replacement->second : read_file(node.path);
        checked_text(text, "it");
        node.outline = outline_of(SourceFile(node.path, std::move(text), Tables::dropped));
    } catch (const Error& error) {
        node.problem = error.what();
    }
    for (const IncludeLine& inclusion : node.outline.inclusions) {
        const std::string& spelled = inclusion.spelled;
        Node* const beside = spelled[0] == '/'     ? find(spelled)
                             : inclusion.is_quoted ? find(std::string(folder_above(node.path)) + spelled)
                                                   : nullptr;
        node.edges.push_back({&name_for(spelled), &inclusion, beside == &node ? nullptr : beside});
    }
}

IncludeGraph::Node* IncludeGraph::search(const Name& name, const std::vector<std::string>& folders, Lookups& known) {
    if (folders.empty()) {
        return nullptr;
    }
    const auto [entry, is_new] = known.try_emplace(&name, nullptr);
    if (is_new) {
        entry->second = find_in(folders, name.text).node;
    }
    return entry->second;
}

IncludeGraph::Guess IncludeGraph::guess(const Node& includer, Edge& edge, const Node& unit, HeaderIndex& index) {
    if (edge.guess) {
        return *edge.guess;
    }
    const std::string& spelled = edge.name->text;
    Guess result;
    std::string_view folder = index.folder_for(spelled, includer.path, unit.path);
    // "math.h" is the project's only where a build would plainly search: above the includer, or in an include/ there.
    if (edge.name->is_standard &&
        !includer.path.starts_with(folder.ends_with("/include/") ? folder_above(folder) : folder)) {
        folder = {};
    }
    if (!folder.empty()) {
        result = {find(std::string(folder) + spelled), folder};
    }
    // The index lacks ignored files, linked folders, unusual extensions and spellings with dots.
    if (result.node == nullptr && !edge.name->is_standard) {
        result = find_in(folders_around(includer.path, root_), spelled);
    }
    // vendors/x.h that includes <x.h> means another one.
    result = result.node == &includer ? Guess() : result;
    if (index.count(spelled) <= 1) {
        edge.guess = result;
    }
    return result;
}

Reach IncludeGraph::reach(const Unit& unit, HeaderIndex* index) {
    const std::vector<std::string> quote_folders = values_of(unit.arguments, {"-iquote"});
    const std::vector<std::string> folders = values_of(unit.arguments, {"-I", "-isystem", "-idirafter"});
    Lookups& quote_lookups = lookups_[quote_folders];
    Lookups& lookups = lookups_[folders];

    struct Step {
        Node* node;
        int depth;
        bool is_certain;
    };
    std::queue<Step> steps;
    auto visit = [&steps, walk = ++walks_, count = std::size_t{0}](Node* node, int depth, bool is_certain) mutable {
        if (node != nullptr && node->last_walk != walk && depth <= max_include_depth) {
            node->last_walk = walk;
            node->place = count++;
            steps.push({node, depth, is_certain});
        }
        return node != nullptr && node->last_walk == walk ? node->place : no_index;
    };

    Reach reach;
    Node& start = node_for(unit.file);
    visit(&start, 0, true);
    for (const std::string& forced : values_of(unit.arguments, {"-include", "-imacros"})) {
        reach.forced.push_back(
            visit(forced[0] == '/' ? find(forced) : search(name_for(forced), folders, lookups), 1, true));
        if (const std::optional<Family> family = name_for(forced).family) {
            reach.families.insert(*family);
        }
    }

    std::vector<NeededFolder> needed;
    std::unordered_map<std::string_view, std::size_t> needed_at;
    bool has_gap = false;
    std::vector<std::string> computing_folders; // Of the files with an #include of a macro.
    std::optional<Family> named_platform;
    for (; !steps.empty(); steps.pop()) {
        const auto [node, depth, is_certain] = steps.front();
        if (!node->is_read) {
            read(*node);
        }
        std::vector<ResolvedInclude>& includes = reach.files.emplace_back(&node->path, &node->outline).includes;
        if (!is_certain && source_language(node->path)) {
            reach.optional_sources.push_back(&node->path);
        }
        reach.always_launches |= is_certain && node->outline.always_launches;

        reach.defines_hip_platform |= node->outline.defines_hip_platform;
        has_gap |= node->outline.has_computed_include || !node->problem.empty();
        named_platform = named_platform ? named_platform : node->outline.named_platform;
        for (Edge& edge : node->edges) {
            const Name& name = *edge.name;
            const bool is_quoted = edge.inclusion->is_quoted;
            Node* target = edge.beside;
            ResolvedInclude& include = includes.emplace_back(edge.inclusion);
            if (target == nullptr && name.family) {
                include.family = name.family;
                reach.families.insert(*name.family);
                reach.sdk_includes.insert(name.text);
            }
            target = target == nullptr && is_quoted ? search(name, quote_folders, quote_lookups) : target;
            target = target == nullptr ? search(name, folders, lookups) : target;
            if (target == nullptr && index != nullptr && !name.family && (is_quoted || !name.is_standard)) {
                const Guess found = guess(*node, edge, start, *index);
                target = found.node;
                if (target != nullptr) {
                    const auto [place, is_new] = needed_at.try_emplace(found.folder, needed.size());
                    if (is_new) {
                        needed.push_back({found.folder});
                    }
                    needed[place->second].by_angle_brackets |= !is_quoted;
                }
            }
            reach.uses_pytorch |= name.is_pytorch && (target == nullptr || !is_within(target->path, root_) ||
                                                      contains(target->path, "torch/include/"));
            if (target == nullptr && !name.family && !name.is_standard) {
                has_gap = include.is_missing = true;
                for (const std::string& subdirectory : unit.toolkit_subdirectories) {
                    if (const std::optional<Family> family = name_for(subdirectory + '/' + name.text).family) {
                        reach.families.insert(*family);
                    }
                }
            }
            include.file = visit(target, depth + 1, is_certain && !edge.inclusion->is_conditional);
        }
        if (node->outline.has_computed_include) {
            computing_folders.emplace_back(folder_above(node->path));
        }
        // The macro may be defined in any file, so that waits for the last.
        for (const std::string& spelled : steps.size() == 1 && !computing_folders.empty()
                                              ? headers_in_macros(reach, unit)
                                              : std::set<std::string>()) {
            const Name& name = name_for(spelled);
            if (name.family) {
                reach.families.insert(*name.family);
                reach.sdk_includes.insert(spelled);
            } else if (is_header(spelled)) {
                Node* const beside = find_in(computing_folders, spelled).node;
                visit(beside != nullptr ? beside : search(name, folders, lookups), depth + 1, false);
            }
        }
    }
    // The SDK's header may come through one that could not be followed. To leave the file out would pass it unseen.
    if (reach.families.empty() && has_gap && named_platform) {
        reach.families.insert(*named_platform);
    }

    // The host files of an extension need no SDK to break.
    if (reach.families.empty() && reach.uses_pytorch) {
        reach.families.insert(Family::cuda);
    }

    reach.problem = start.problem;
    if (index != nullptr) {
        reach.search_flags = search_flags(std::move(needed), start.path, *index);
    }
    return reach;
}

} // namespace gpucompat
