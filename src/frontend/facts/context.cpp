#include "frontend/facts/context.h"

#include "base/io/file.h"
#include "base/model/report_names.h"

#include <algorithm>

namespace gpucompat {

bool Context::is_active(const std::string& file, std::size_t offset) const {
    const auto found = facts.project_files.find(file);
    if (found == facts.project_files.end()) {
        return false;
    }
    const auto range = std::ranges::upper_bound(found->second, offset, {}, &ByteRange::end);
    return range == found->second.end() || offset < range->begin;
}

Place Context::place_of(const std::string& file, std::size_t offset) const {
    const SourceFile* const source = sources.find(file);
    if (source == nullptr) {
        return {display_path(file, root)};
    }
    return {display_path(file, root), source->line_of(offset), source->column_of(offset)};
}

Finding Context::finding_at(const std::string& file, std::size_t offset, FindingKind kind) const {
    Finding finding;
    finding.rule = id_of(release.family) + '/' + name_of(kind);
    finding.kind = kind;
    finding.place = place_of(file, offset);
    finding.targets = {release};
    if (const SourceFile* const source = sources.find(file)) {
        finding.length = static_cast<unsigned>(source->spelling(source->token_at(offset)).size());
        finding.source_line = source->line_text(finding.place.line);
    }
    return finding;
}

} // namespace gpucompat
