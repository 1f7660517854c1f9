#pragma once

#include "tools/fix/branches.h"

namespace gpucompat::fix {

// Each gives the ways in which one kind of edit fixes a site, the best first. They are pure, and unverified.

Proposals rewrite_call(const BrokenUse& site, const Rewrite& rewrite);
Proposals rewrite_name(const BrokenUse& site, const Rewrite& rewrite);
Proposals rewrite_header(const BrokenUse& site, const Rewrite& rewrite);
Proposals rewrite_read(const BrokenUse& site, const Rewrite& rewrite);
Proposals drop_base(const BrokenUse& site, const Rewrite& rewrite);
Proposals guard_definition(const BrokenUse& site, const Rewrite& rewrite);
Proposals add_include(const BrokenUse& site, const Rewrite& rewrite);
Proposals references_to_objects(const BrokenUse& site, const Rewrite& rewrite);
Proposals add_ptx_operand(const BrokenUse& site, const Rewrite& rewrite);

// For these two, `file` is the site's own or a header of the project's.
Proposals define_beside(const SourceFile& file, const Rewrite& rewrite);
Proposals test_beside(const BrokenUse& site, const SourceFile& file, const Rewrite& rewrite);

// These two work out their forms from the history.
Proposals expand_alias(const BrokenUse& site, const Rewrite& rewrite);
Proposals convert_arguments(const BrokenUse& site, const Rewrite& rewrite);

/// For a site whose finding blames a guard, which stands in `guard_file`.
Proposals correct_guard(const BrokenUse& site, const SourceFile& guard_file);

/// The edit to the build files that mends `finding`, in their own idiom: of a value that a release refuses, of a
/// standard that is too old for a header, or of the options. The releases that built before get what they had.
Proposals rewrite_build(ProjectCode& code, const Finding& finding, const Goal& goal, const Rewrite& rewrite,
                        Manner manner);

/// Puts what `spell` gives for each form in place of `name`: plainly, under a guard, or through a macro.
Proposal rename(const BrokenUse& site, const Branches& branches, TokenRange name, const Branches::Writer& spell);

} // namespace gpucompat::fix
