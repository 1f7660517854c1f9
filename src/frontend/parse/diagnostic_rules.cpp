#include "frontend/parse/diagnostic_rules.h"

#include "base/io/json.h"
#include "frontend/parse/names.h"
#include "knowledge/rules/components.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/AllDiagnostics.h>
#include <clang/Lex/Preprocessor.h>

namespace gpucompat {
namespace {

/// In the order of `Meaning`.
constexpr std::string_view meaning_names[] = {"other",           "missing-header", "missing-name", "missing-member",
                                              "incomplete-type", "call",           "redefinition", "deprecated",
                                              "directive",       "assertion",      "candidate",    "missing-body",
                                              "opening-bracket", "found"};

using NamedId = std::pair<unsigned, const char*>;

/// Clang's library does not keep the names.
constexpr NamedId named_ids[] = {
#define DIAG(name, ...) {clang::diag::name, #name},
#include <clang/Basic/DiagnosticASTKinds.inc>
#include <clang/Basic/DiagnosticCommonKinds.inc>
#include <clang/Basic/DiagnosticLexKinds.inc>
#include <clang/Basic/DiagnosticParseKinds.inc>
#include <clang/Basic/DiagnosticSemaKinds.inc>
#undef DIAG
};

const Json& diagnostic_rules() {
    static const Json rules = resource_json("diagnostics.json");
    return rules;
}

/// The rules of one list that are for the diagnostic's ID, and whose arguments it has.
std::vector<const Json*> rules_for(const clang::Diagnostic& diagnostic, const char* list) {
    static std::map<std::pair<std::string_view, unsigned>, std::vector<const Json*>> known;
    const auto [slot, is_new] = known.try_emplace({list, diagnostic.getID()});
    if (is_new) {
        const NamedId* const named = std::ranges::find(named_ids, diagnostic.getID(), &NamedId::first);
        const std::string_view category = clang::DiagnosticIDs::getCategoryNameFromID(
            clang::DiagnosticIDs::getCategoryNumberForDiag(diagnostic.getID()));
        for (const Json& rule : diagnostic_rules().at(list)) {
            if (rule.contains("category")
                    ? rule.at("category") == category
                    : named != std::end(named_ids) && matches_any(named->second, rule.at("ids"))) {
                slot->second.push_back(&rule);
            }
        }
    }
    std::vector<const Json*> rules = slot->second;
    std::erase_if(rules, [&](const Json* rule) {
        return rule->contains("argument") &&
               !matches_any(argument_of(diagnostic, rule->at("argument")), rule->at("is"));
    });
    return rules;
}

} // namespace

std::string argument_of(const clang::Diagnostic& diagnostic, unsigned index) {
    using Kind = clang::DiagnosticsEngine::ArgumentKind;
    switch (index < diagnostic.getNumArgs() ? diagnostic.getArgKind(index) : Kind::ak_expr) {
    case Kind::ak_std_string:
        return diagnostic.getArgStdStr(index);
    case Kind::ak_c_string:
        return diagnostic.getArgCStr(index) != nullptr ? diagnostic.getArgCStr(index) : "";
    case Kind::ak_sint:
        return std::to_string(diagnostic.getArgSInt(index));
    case Kind::ak_uint:
        return std::to_string(diagnostic.getArgUInt(index));
    case Kind::ak_identifierinfo:
        return diagnostic.getArgIdentifier(index) != nullptr ? diagnostic.getArgIdentifier(index)->getName().str() : "";
    case Kind::ak_declarationname:
        return clang::DeclarationName::getFromOpaqueInteger(diagnostic.getRawArg(index)).getAsString();
    case Kind::ak_nameddecl:
        return pointer_in<clang::NamedDecl>(diagnostic, index)->getNameAsString();
    case Kind::ak_attr_info:
        return pointer_in<clang::AttributeCommonInfo>(diagnostic, index)->getAttrName()->getName().str();
    case Kind::ak_qualtype: {
        const clang::QualType type = type_in(diagnostic, index);
        const auto* const alias = type->getAs<clang::TypedefType>();
        const clang::NamedDecl* const named = type->getAsTagDecl();
        return alias != nullptr ? qualified_name(*alias->getDecl()) : named != nullptr ? qualified_name(*named) : "";
    }
    default:
        return {};
    }
}

Reading reading_of(const clang::Diagnostic& diagnostic) {
    const std::vector<const Json*> rules = rules_for(diagnostic, "meanings");
    if (rules.empty()) {
        return {};
    }
    const Json& rule = *rules.front();
    const auto number = [&rule](const char* key) {
        return rule.contains(key) ? std::optional(rule.at(key).get<unsigned>()) : std::nullopt;
    };
    return {static_cast<Meaning>(std::ranges::find(meaning_names, rule.at("means").get_ref<const std::string&>()) -
                                 std::begin(meaning_names)),
            number("name"), number("owner"), number("reason"), number("refused_type")};
}

RealSeverity real_severity(const clang::Diagnostic& diagnostic, RealSeverity severity, Owner owner,
                           RealCompiler real_compiler, clang::CompilerInstance* parser) {
    if (real_compiler == RealCompiler::clang) {
        return severity;
    }
    const char* const compiler = real_compiler == RealCompiler::nvcc ? "nvcc" : "gcc";
    const auto lists = [](const Json& list, std::string_view word) {
        return std::find(list.begin(), list.end(), word) != list.end();
    };
    const auto applies = [&](const Json* rule) {
        return lists(rule->at("compilers"), compiler) && (!rule->contains("in") || owner == Owner::sdk) &&
               (!rule->contains("with") || owner != Owner::project ||
                llvm::any_of(rule->at("with"), [&](const Json& macro) {
                    return parser->getPreprocessor().isMacroDefined(macro.get<std::string>());
                }));
    };
    const std::string option =
        diagnostic.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(diagnostic.getID()).str();
    if ((!option.empty() && !lists(diagnostic_rules().at("shared_warnings").at(compiler), "-W" + option)) ||
        std::ranges::any_of(rules_for(diagnostic, "only_clang"), applies)) {
        return RealSeverity::none;
    }
    return real_compiler == RealCompiler::gcc_c && !rules_for(diagnostic, "errors_to_gcc").empty() ? RealSeverity::error
                                                                                                   : severity;
}

} // namespace gpucompat
