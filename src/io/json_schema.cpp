#include "gpucompat/error.h"
#include "io/json.h"

#include <fmt/format.h>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

namespace gpucompat {

void validate_json(const Json& document, std::string_view schema, std::string_view name) {
    using valijson::adapters::NlohmannJsonAdapter;
    const Json schema_document = resource_json(fmt::format("schema/{}.schema.json", schema));
    valijson::Schema compiled;
    valijson::SchemaParser().populateSchema(NlohmannJsonAdapter(schema_document), compiled);
    valijson::ValidationResults results;
    if (valijson::Validator().validate(compiled, NlohmannJsonAdapter(document), &results)) {
        return;
    }
    // The first error is the innermost one; the rest only say that its parents failed too.
    valijson::ValidationResults::Error first;
    results.popError(first);
    const std::string where = fmt::format("{}", fmt::join(first.context.begin() + 1, first.context.end(), ""));
    throw Error(fmt::format("{} does not fit the {} schema at {}: {}", name, schema,
                            where.empty() ? "its top level" : where, first.description));
}

} // namespace gpucompat
