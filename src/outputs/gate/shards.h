#pragma once

#include "outputs/gate/judge.h"

namespace gpucompat {

/// Reads "2/8". Throws `Error`.
Shard parse_shard(std::string_view text);

/// What a shard's JSON report holds under "shard".
Json shard_json(const Case& scanned);

/// The case of the unsharded scan, from the JSON reports of its shards in any order. Throws `Error` if one is
/// missing, is there twice, or is of another scan.
Case merge_shards(const std::vector<std::filesystem::path>& reports);

} // namespace gpucompat
