#pragma once

#include "frontend/parse/declarations.h"
#include "knowledge/rules/components.h"
#include "machine/sdk/toolkit.h"

namespace gpucompat {

/// A release's headers as entries, by their path under the include folder.
using Outlines = std::map<std::string, std::vector<Entry>>;

struct ParsedHeader {
    const SourceFile* source = nullptr;
    HeaderDeclarations declarations;
};

/// Puts each header's directives among its declarations, and leaves out what no project can observe: macros that the
/// header takes back, and conditions with nothing under them.
Outlines make_outlines(const std::map<std::string, ParsedHeader>& headers, const FamilyLayout& layout);

/// What one release's headers say.
struct ReleaseFacts {
    std::set<std::string> components; ///< Those that are installed.
    Outlines outlines;
    std::set<std::string> borrowed_headers;       ///< The public headers of the components that are kept by name.
    std::map<std::string, std::set<Entry>> names; ///< Their names, by component.
};

/// `platform` supplies the CUDA headers that those of cuDNN and NCCL include; otherwise it is `toolkit`.
ReleaseFacts extract_release(const Toolkit& toolkit, const Toolkit& platform);

struct WovenEntry {
    Entry entry;
    ReleaseSet releases;
};

/// Merges one release's entries into those of the earlier ones, so that an entry which several share stands once,
/// and the entries of any one release are still in their own order.
void weave_in(std::vector<WovenEntry>& weave, const std::vector<Entry>& entries, Release release);

/// The files of rules/history/ for these toolkits, by their path there. The same toolkits give the same bytes.
std::map<std::string, std::string> extract_history(std::vector<Toolkit> toolkits,
                                                   const std::function<void(Release)>& on_start);

/// The toolkits in these folders, each of which is a toolkit or holds some; with no folder, the stored header sets.
/// Throws `Error` if there is none.
std::vector<Toolkit> toolkits_to_extract(const std::vector<std::filesystem::path>& folders);

/// Replaces what `folder` holds for the families in `files`.
void write_history(const std::map<std::string, std::string>& files, const std::filesystem::path& folder);

} // namespace gpucompat
