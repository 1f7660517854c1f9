#pragma once

#include "knowledge/rules/catalog.h"
#include "knowledge/rules/history.h"
#include "knowledge/rules/migration.h"

namespace gpucompat {

/// rules/migrations/, and a project's own.
class Migrations {
public:
    /// Throws `Error` if a rule in `directories` is malformed.
    explicit Migrations(const Catalog& catalog, const std::vector<std::filesystem::path>& directories = {});

    /// A project's own come first, and hide a built-in one with the same id.
    const std::vector<Migration>& all() const { return migrations_; }

    /// Those that name `symbol`, as in `Finding::symbol`.
    std::vector<const Migration*> about(const std::string& symbol) const;

    /// Those that apply to `finding`, the general ones last.
    std::vector<const Migration*> matching(const Finding& finding) const;

    /// Sets `rule` to the id of the migration that names the finding's symbol, and adds its advice to `details`.
    /// A finding that a guard is to blame for stays as it is.
    void advise(Finding& finding) const;

private:
    std::vector<Migration> migrations_;
};

/// The lines of a guard that serves every release, for people. Empty if the migration has no fixed spellings.
std::vector<std::string> guard_to_write(const Migration& migration, const std::string& symbol);

enum class Remedy { fix, advice, none };

std::string_view id_of(Remedy remedy); ///< "fix", "advice" or "none"

/// Whether the forms differ in nothing but `const`, which a cast or a wrapper can bridge.
bool differ_only_in_const(const Declaration& one, const Declaration& other);

struct BreakingChange {
    std::string name;
    ChangeKind kind = ChangeKind::removed; ///< `removed` or `changed`.
    Release release;                       ///< The first extracted release that shows it.
    Remedy remedy = Remedy::none;
    std::string migration; ///< Its id, unless the remedy is `none`.
};

/// Each removal, and each change to a function's parameters, between the extracted releases of `family`, in order.
std::vector<BreakingChange> breaking_changes(const Migrations& migrations, const History& history, Family family);

} // namespace gpucompat
