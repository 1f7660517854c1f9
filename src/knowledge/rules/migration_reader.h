#pragma once

#include "knowledge/rules/catalog.h"
#include "knowledge/rules/migration.h"
#include "knowledge/rules/rule_file.h"

namespace gpucompat {

/// A copy of a migration's JSON for each row of its "each" table, with the row's values in place of `{{column}}`.
std::vector<Json> expand_rows(const Json& migration);

/// The migrations of a file that fits the schema. Throws an `Error` that names the file and the migration.
std::vector<Migration> read_migrations(const RuleFile& file, const Catalog& catalog);

} // namespace gpucompat
