#pragma once

#include "fix/branches.h"

namespace gpucompat::fix {

// Each gives the ways in which one kind of edit fixes a site, the best first. They are pure, and unverified.

using Proposals = std::vector<Proposal>;

Proposals rewrite_call(const Site& site, const Goal& goal, const Rewrite& rewrite);
Proposals rewrite_name(const Site& site, const Goal& goal, const Rewrite& rewrite);
Proposals rewrite_header(const Site& site, const Goal& goal, const Rewrite& rewrite);
Proposals rewrite_read(const Site& site, const Goal& goal, const Rewrite& rewrite);
Proposals drop_base(const Site& site, const Rewrite& rewrite);
Proposals guard_definition(const Site& site, const Goal& goal, const Rewrite& rewrite);
Proposals add_include(const Site& site, const Goal& goal, const Rewrite& rewrite);

// For these two, `file` is the site's own or a header of the project's.
Proposals define_beside(const SourceFile& file, const Rewrite& rewrite);
Proposals test_beside(const Site& site, const SourceFile& file, const Rewrite& rewrite);

// These two work out their forms from the history.
Proposals expand_alias(const Site& site, const Goal& goal, const Rewrite& rewrite);
Proposals convert_arguments(const Site& site, const Goal& goal, const Rewrite& rewrite);

/// For a site whose finding blames a guard, which stands in `guard_file`.
Proposals correct_guard(const Site& site, const SourceFile& guard_file);

/// Puts what `spell` gives for each form in place of `name`: plainly, under a guard, or through a macro.
Proposal rename(const Site& site, const Branches& branches, TokenRange name, const Branches::Writer& spell);

} // namespace gpucompat::fix
