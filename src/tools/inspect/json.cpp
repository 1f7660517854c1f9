#include "tools/inspect/inspection.h"

#include <algorithm>

namespace gpucompat::inspect {
namespace {

/// `names` are in the order of the enumeration.
template <class Enum>
const char* spelled(Enum value, std::initializer_list<const char*> names) {
    return names.begin()[static_cast<std::size_t>(value)];
}

Json release_json(std::optional<Release> release) {
    return release ? Json(id_of(*release)) : Json();
}

Json container_json(const binary::Container& container) {
    Json images = Json::array();
    for (const binary::Image& image : container.images) {
        images.push_back({{"kind", spelled(image.kind, {"machine-code", "ptx", "spirv", "link-time", "unknown"})},
                          {"target", image.target},
                          {"compression", spelled(image.packing, {"none", "lz4", "zstd", "zlib", "obfuscated"})}});
        if (image.kind == binary::ImageKind::ptx) {
            images.back()["ptx"] =
                std::to_string(image.ptx_version / 10) + '.' + std::to_string(image.ptx_version % 10);
        }
    }
    return {
        {"object", container.object}, {"relocatable", container.role == binary::Role::relocatable}, {"images", images}};
}

Json file_json(const Input& input) {
    Json file = {{"name", input.binary.name}, {"containers", Json::array()}, {"libraries", Json::array()}};
    std::ranges::transform(input.binary.containers, std::back_inserter(file["containers"]), container_json);
    for (const NeededLibrary& library : input.libraries) {
        file["libraries"].push_back(
            {{"name", library.name},
             {"oldest", release_json(library.oldest)},
             {"oldest_for", library.oldest_for},
             {"status", spelled(library.whereabouts, {"found", "inspected", "missing", "not-sought"})},
             {"path", library.path.string()},
             {"missing_symbols", library.missing_symbols}});
    }
    return file;
}

Json judgement_json(const Judgement& judgement, const Inspection& inspection) {
    const Gpu& gpu = judgement.device.gpu;
    Json left = Json::array();
    for (const LeftBehind& each : judgement.left) {
        left.push_back({{"file", each.input->binary.name}, {"reason", reason_of(each)}});
        if (each.container != nullptr) {
            left.back()["container"] = each.input->number_of(*each.container);
            left.back()["kernels"] = each.input->kernels(*each.container).value_or(std::vector<std::string>());
        }
    }
    return {
        {"target", gpu.target()},
        {"title", gpu.title},
        {"asked", std::ranges::any_of(inspection.asked,
                                      [&](const Judgement& each) { return each.device.gpu.target() == gpu.target(); })},
        {"runs", spelled(judgement.support, {"native", "compiled", "partly", "no", "unknown"})},
        {"oldest", release_json(judgement.oldest)},
        {"driver_fault", judgement.driver_fault},
        {"not_counted", judgement.optional.size()},
        {"left_behind", left}};
}

} // namespace

Json json_of(const Inspection& inspection) {
    Json json = {{"schema", 1},
                 {"verdict", spelled(verdict_of(inspection), {"passed", "failed", "incomplete"})},
                 {"driver", release_json(inspection.driver)},
                 {"gpus", Json::array()},
                 {"files", Json::array()},
                 {"not_judged", Json::array()},
                 {"trials", Json::array()}};
    for (const Judgement& judgement : inspection.grid) {
        json["gpus"].push_back(judgement_json(judgement, inspection));
    }
    std::ranges::transform(inspection.inputs.files, std::back_inserter(json["files"]), file_json);
    for (const binary::Unreadable& file : inspection.inputs.unreadable) {
        json["not_judged"].push_back({{"file", file.name}, {"reason", file.reason}});
    }
    for (const Trial& trial : inspection.trials) {
        json["trials"].push_back({{"target", trial.target},
                                  {"loaded", trial.is_loaded ? Json(*trial.is_loaded) : Json()},
                                  {"message", trial.message}});
    }
    return json;
}

} // namespace gpucompat::inspect
