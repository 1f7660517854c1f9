#pragma once

#include "gpucompat/scan.h"
#include "support/support.h"

namespace gpucompat::test {

/// Writes a compile database for these files of the tree's, each built by the usual compiler for its extension.
void write_database(const Tree& tree, const std::vector<std::string>& files,
                    const std::vector<std::string>& flags = {});

/// Options for the whole tree, with these real toolkits.
ScanOptions options_for(const Tree& tree, const std::vector<std::string>& toolkits, const std::string& targets = "");

/// "file:line:column symbol" for each error on the release.
std::vector<std::string> errors_on(const Report& report, const std::string& release);

Status status_on(const Report& report, const std::string& release);

} // namespace gpucompat::test
