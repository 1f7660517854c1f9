#include "base/io/digest.h"
#include "base/model/report_json.h"
#include "outputs/report/formats.h"

#include <map>

namespace gpucompat {

std::string code_of(const Finding& finding) {
    constexpr std::size_t longest = 200;
    std::string code = finding.kind == FindingKind::flag ? "" : finding.source_line;
    std::erase_if(code, [](unsigned char c) { return c <= ' ' || c > '~'; });
    return code.substr(0, longest);
}

std::vector<std::string> fingerprints_of(const std::vector<Finding>& findings) {
    std::vector<std::string> fingerprints;
    std::map<std::string, std::size_t> seen;
    for (const Finding& finding : findings) {
        const std::string identity = json_text({finding.place.file, finding.rule, finding.symbol, code_of(finding)});
        fingerprints.push_back(digest_of(identity + std::to_string(seen[identity]++)));
    }
    return fingerprints;
}

} // namespace gpucompat
