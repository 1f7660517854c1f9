#pragma once

#include "commands/project/header_index.h"
#include "commands/project/outline.h"

namespace gpucompat {

/// Compilers give up at this depth too.
inline constexpr int max_include_depth = 200;

struct ResolvedInclude {
    const IncludeLine* line = nullptr;
    std::size_t file = no_index;  ///< In `Reach::files`, if it was found.
    std::optional<Family> family; ///< If it is a header of an SDK's.
    bool is_missing = false;      ///< It is neither that, nor standard, nor found.
};

struct ReachedFile {
    const std::string* path = nullptr; ///< Canonical.
    const FileOutline* outline = nullptr;
    std::vector<ResolvedInclude> includes;
};

/// What a file's #includes lead to, in every branch.
struct Reach {
    std::vector<ReachedFile> files;                   ///< The file itself comes first.
    std::vector<std::size_t> forced;                  ///< Those of them that the command includes.
    std::vector<const std::string*> optional_sources; ///< The sources among them that are included under an #if.
    std::set<Family> families;
    std::set<std::string> sdk_includes;    ///< As they are spelled.
    std::string problem;                   ///< Why the file itself cannot be parsed, if so.
    std::vector<std::string> search_flags; ///< The inferred -I, -iquote and -idirafter.
    bool always_launches = false;
    bool defines_hip_platform = false;
    bool uses_pytorch = false;

    const FileOutline& own() const { return *files.front().outline; }
};

/// Follows #includes without preprocessing. Each file is read once.
class IncludeGraph {
public:
    IncludeGraph(HeaderFamily family_of, std::filesystem::path root, Overlay overlay);

    /// Searches the folders in `unit.arguments`, and then, given an index, the whole project. The result points into
    /// this object.
    Reach reach(const Unit& unit, HeaderIndex* index);

private:
    struct Node;
    struct Name {
        std::string text;
        std::optional<Family> family;
        bool is_standard = false;
        bool is_pytorch = false;
    };
    struct Guess {
        Node* node = nullptr;
        std::string_view folder;
    };
    struct Edge {
        const Name* name = nullptr;
        const IncludeLine* inclusion = nullptr;
        Node* beside = nullptr;
        std::optional<Guess> guess; ///< Kept if it is the same for every unit.
    };
    struct Node {
        std::string path;
        bool is_read = false;
        std::string problem;
        FileOutline outline;
        std::vector<Edge> edges;
        std::size_t last_walk = 0;
        std::size_t place = 0; ///< Among the files of that walk.
    };
    using Lookups = std::unordered_map<const Name*, Node*>;

    Node& node_for(const std::string& canonical_path);
    Node* find(const std::string& path);
    Guess find_in(const std::vector<std::string>& folders, const std::string& spelled);
    const Name& name_for(const std::string& spelled);
    void read(Node& node);
    Node* search(const Name& name, const std::vector<std::string>& folders, Lookups& known);
    Guess guess(const Node& includer, Edge& edge, const Node& unit, HeaderIndex& index);

    HeaderFamily family_of_;
    std::filesystem::path root_;
    Overlay overlay_;
    std::unordered_map<std::string, Node> nodes_;
    std::unordered_map<std::string, Node*> found_;
    std::unordered_map<std::string, Name> names_;
    std::map<std::vector<std::string>, Lookups> lookups_;
    std::size_t walks_ = 0;
};

} // namespace gpucompat
