#pragma once

#include "gpucompat/release.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpucompat {

class Catalog;
class Supplement;

enum class EntityKind { function, variable, record, field, enumeration, enumerator, type_alias, macro, name };

struct Parameter {
    std::string type; ///< As the header spells it: "const void *".
    std::string name;
    std::string default_value;
};

/// One form of an entity, with the releases that have exactly this form.
struct Declaration {
    EntityKind kind = EntityKind::function;
    Family family = Family::cuda;
    std::string name;      ///< As users write it: "cuCtxCreate", "cudaDeviceProp::clockRate", "thrust::identity".
    std::string link_name; ///< What a macro turns the name into, if one does: "cuCtxCreate_v2".
    std::string header;
    std::string component; ///< "driver", "cuBLAS", "Thrust".
    std::string type;      ///< A function's result, a variable's or field's type, or what an alias stands for.
    std::vector<Parameter> parameters;
    std::string value; ///< An enumerator's number or a macro's replacement.
    std::string text;  ///< All of it on one line, for people.
    bool deprecated = false;
    bool cxx_only = false; ///< An overload or template that C does not see.
    ReleaseSet releases;   ///< With those that the supplement dates; without those where that is unknown.
};

enum class Presence { present, absent, unknown };

enum class ChangeKind { added, removed, changed, deprecated };

struct Change {
    ChangeKind kind = ChangeKind::changed;
    std::string name;
    std::vector<Declaration> before;
    std::vector<Declaration> after;
};

/// The API history: rules/history/, which is generated from headers, extended by rules/supplement/.
/// It reads only the entries that it is asked about.
class History {
public:
    History(const Catalog& catalog, const Supplement& supplement);
    ~History();

    /// Every form that `name` has had in any family, oldest first. A member may be named through any typedef of
    /// its record. Empty if the history does not know the name.
    std::vector<Declaration> declarations(std::string_view name) const;
    std::vector<Declaration> declarations(std::string_view name, Family family) const;

    /// `Record::member`, with the record under the typedef by which users know it.
    std::string member_name(std::string_view record, std::string_view member, Family family) const;

    /// "cuCtxCreate" for "cuCtxCreate_v2". Any other name is returned as it is.
    std::string plain_name(std::string_view name) const;

    /// `unknown` for a name that the family never had, a release beyond the history, or an undated change.
    Presence presence(std::string_view name, Release release) const;

    /// The known releases of `family` on which `name` is `present`.
    ReleaseSet releases_with(std::string_view name, Family family) const;

    /// The releases of `family` whose real headers the history was generated from.
    ReleaseSet extracted_releases(Family family) const;

    /// The public names, sorted.
    std::vector<std::string> names(Family family) const;

    /// What differs between two releases of one family, by name. A parameter's name is no difference.
    std::vector<Change> diff(Release from, Release to) const;

    /// The family of the SDK header that an #include spells so, if it is one on any release.
    std::optional<Family> family_of_header(std::string_view spelled) const;

    Presence presence_of_header(std::string_view spelled, Release release) const;

    /// The known releases that have that header.
    ReleaseSet releases_with_header(std::string_view spelled) const;

    /// The entries as they are stored, for generating headers from them.
    class Store;
    const Store& store() const { return *store_; }

private:
    std::unique_ptr<Store> store_;
};

} // namespace gpucompat
