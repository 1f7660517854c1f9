#pragma once

#include "commands/compdb/unit.h"
#include "knowledge/rules/catalog.h"

namespace gpucompat {

/// The device architectures that the unit is compiled for, the most restrictive first. None for a host file.
std::vector<std::string> architectures_of(const Unit& unit, Release platform, const Catalog& catalog);

/// Whether they are only assumed.
bool has_unknown_architectures(const Unit& unit);

} // namespace gpucompat
