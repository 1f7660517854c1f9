#include "base/io/json.h"

#include "base/io/encoding.h"
#include "base/io/file.h"
#include "base/io/resource.h"
#include "gpucompat/error.h"

#include <fmt/format.h>
#include <set>

namespace gpucompat {

Json parse_json(std::string_view text, std::string_view name) {
    // JSON takes a CR for a blank, so only the first bytes matter.
    checked_text(text.substr(0, text.find('\r')), name);
    const auto limit_depth = [name](int depth, Json::parse_event_t, const Json&) {
        if (depth > max_json_depth) {
            throw Error(fmt::format("{} is nested more than {} levels deep", name, max_json_depth));
        }
        return true;
    };
    try {
        // With a callback nlohmann searches an array each time one of its objects ends, which is quadratic. So
        // only a text with enough brackets open at once to need the check gets one.
        int open = 0;
        bool in_string = false;
        for (std::size_t i = 0; i < text.size() && open <= max_json_depth; ++i) {
            const char c = text[i];
            i += in_string && c == '\\' ? 1 : 0;
            in_string = c != '\n' && in_string != (c == '"');
            open += in_string ? 0 : int{c == '[' || c == '{'} - int{open > 0 && (c == ']' || c == '}')};
        }
        return Json::parse(text, open > max_json_depth ? Json::parser_callback_t(limit_depth) : nullptr, true, true);
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw Error(fmt::format("{} is not valid JSON: {}", name, what.substr(what.find("] ") + 2, 300)));
    }
}

Json read_json(const std::filesystem::path& path) {
    return parse_json(read_file(path, max_json_bytes), path.native());
}

Json parse_written_json(std::string_view text, std::string_view name) {
    parse_json(text, name);
    std::vector<std::set<std::string>> keys;
    const auto refuse_repeats = [&](int, Json::parse_event_t event, const Json& value) {
        if (event == Json::parse_event_t::object_start) {
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
            throw Error(fmt::format("{} has the key {} twice; join the two into one", name, value.dump()));
        }
        return true;
    };
    return Json::parse(text, refuse_repeats, true, true);
}

Json resource_json(std::string_view path) {
    return parse_json(resource(path), path);
}

} // namespace gpucompat
