#include "tools/doctor/doctor.h"

#include "base/io/build_info.h"
#include "base/io/json.h"
#include "base/model/printable.h"
#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

std::string_view name_of(Health health) {
    return health == Health::ok ? "ok" : health == Health::warning ? "warning" : "error";
}

std::string placed_message(const Check& check) {
    return check.place ? fmt::format("{}:{}: {}", check.place->file, check.place->line, check.message) : check.message;
}

std::string count_of(const std::vector<Check>& checks, Health health) {
    return counted(static_cast<std::size_t>(std::ranges::count(checks, health, &Check::health)), name_of(health));
}

} // namespace

std::string checks_as_text(const std::vector<Check>& checks) {
    std::string text;
    for (const Check& check : checks) {
        text += fmt::format("{:<8} {}  [{}]\n", name_of(check.health), printable(placed_message(check)), check.id);
        text += check.advice.empty() ? "" : fmt::format("{:<8} = {}\n", "", printable(check.advice));
    }
    text += fmt::format("\n{}, {} (gpucompat {})\n", count_of(checks, Health::error), count_of(checks, Health::warning),
                        program_version());
    if (std::ranges::count(checks, Health::error, &Check::health) > 0) {
        text +=
            "In the project's folder, `gpucompat advise` says what to install, and `gpucompat fix` writes a patch.\n";
    }
    return text;
}

std::string checks_as_json(const std::vector<Check>& checks) {
    Json list = Json::array();
    for (const Check& check : checks) {
        list.push_back({{"id", check.id},
                        {"status", name_of(check.health)},
                        {"message", placed_message(check)},
                        {"advice", check.advice}});
        if (check.place) {
            list.back().update({{"file", check.place->file}, {"line", check.place->line}});
        }
    }
    return Json{{"schema", 1}, {"checks", list}}.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace gpucompat
