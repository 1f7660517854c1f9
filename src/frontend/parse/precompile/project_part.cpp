#include "frontend/parse/precompile/project_part.h"

#include "base/io/json.h"

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
    static void from_json(const json& in, std::optional<T>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
    }
};

namespace gpucompat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceOffset, file, offset, owner)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByteRange, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inclusion, at, spelled, resolved, owner)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SdkEntity, name, header, is_function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DiagnosticNote, at, message, entity)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, is_error, message, option, category, at, macro_bodies, reached_from,
                                   is_instantiated, header, notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Use, at, name, header, is_function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongSideCall, use, caller)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SdkVariable, at, name, record)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InlinePtx, at, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Kernel, at, name, parameter_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Facts, kernels, undefined_kernels, inline_ptx, project_files, inclusions,
                                   macro_expansions, diagnostics, uses, resolved_calls, wrong_side_calls,
                                   unmarked_calls, called_on_device, sdk_variables, declared_names, device_functions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProjectPart, header, facts, names_in_directives)

namespace {

template <typename T>
void put_before(const std::vector<T>& earlier, std::vector<T>& later) {
    later.insert(later.begin(), earlier.begin(), earlier.end());
}

} // namespace

std::string ProjectPart::to_bytes() const {
    std::string bytes;
    Json::to_cbor(Json(*this), bytes);
    return bytes;
}

ProjectPart ProjectPart::from_bytes(std::string_view bytes) {
    return Json::from_cbor(bytes).get<ProjectPart>();
}

void ProjectPart::add_to(Facts& later) const {
    put_before(facts.macro_expansions, later.macro_expansions);
    put_before(facts.diagnostics, later.diagnostics);
    put_before(facts.uses, later.uses);
    put_before(facts.undefined_kernels, later.undefined_kernels);
    put_before(facts.kernels, later.kernels);
    put_before(facts.inline_ptx, later.inline_ptx);
    put_before(facts.resolved_calls, later.resolved_calls);
    put_before(facts.wrong_side_calls, later.wrong_side_calls);
    put_before(facts.unmarked_calls, later.unmarked_calls);
    put_before(facts.sdk_variables, later.sdk_variables);
    later.project_files.insert(facts.project_files.begin(), facts.project_files.end());
    later.called_on_device.insert(facts.called_on_device.begin(), facts.called_on_device.end());
    later.declared_names.insert(facts.declared_names.begin(), facts.declared_names.end());
    later.device_functions.insert(facts.device_functions.begin(), facts.device_functions.end());
}

} // namespace gpucompat
