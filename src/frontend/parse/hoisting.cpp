#include "frontend/parse/hoisting.h"

#include "base/io/digest.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"

#include <clang/AST/DeclCXX.h>

namespace gpucompat {

Hoisting::Hoisting(const Precompiled& precompiled, clang::Preprocessor& preprocessor, Locator& locator,
                   const ParseRequest& request)
    : Listener(preprocessor, locator), precompiled(precompiled), judges_sdk_headers_(request.judges_sdk_headers) {
    for (const Precompiled::File& file : precompiled.files) {
        const FileIdentity& identity = arrivals_.emplace_back(Arrival{request.identify(file.path)}).identity;
        // It may have been built for another project.
        is_spoilt_ = is_spoilt_ || identity.owner == Owner::project;
        indices_.emplace(Locator::key_of(file.path, identity), arrivals_.size() - 1);
    }
    for (std::size_t i = 0; i < arrivals_.size(); ++i) {
        if (precompiled.files[i].origin == Precompiled::Origin::forced) {
            arrive(i, {});
        }
    }
}

const Hoisting::Arrival* Hoisting::arrival_of(Digest key) const {
    const auto found = indices_.find(key);
    return found == indices_.end() ? nullptr : &arrivals_[found->second];
}

std::optional<std::size_t> Hoisting::inclusion_of(const Locator::File& file) const {
    const Arrival* const arrival = arrival_of(file.key);
    return arrival != nullptr && arrival->has_come ? std::optional(arrival->inclusion) : std::nullopt;
}

void Hoisting::arrive(std::size_t first, clang::SourceLocation at) {
    for (std::vector<std::size_t> pending = {first}; !pending.empty();) {
        const Precompiled::File& file = precompiled.files[pending.back()];
        Arrival& arrival = arrivals_[pending.back()];
        pending.pop_back();
        if (std::exchange(arrival.has_come, true)) {
            continue;
        }
        arrival.at = at;
        arrival.inclusion = inclusions_ - 1;
        const bool is_ordered = file.origin == Precompiled::Origin::ordered;
        is_spoilt_ = is_spoilt_ || (is_ordered && is_order_broken_) ||
                     std::ranges::any_of(changed_, [&](Digest name) { return file.spells(name); });
        last_ordered_ = is_ordered ? at : last_ordered_;
        pending.insert(pending.end(), file.includes.begin(), file.includes.end());
    }
}

/// Headers other than the standard ones have to come in the precompiled order, with no stranger among them. One that is
/// not found does nothing.
void Hoisting::on_include(clang::SourceLocation hash, llvm::StringRef spelled, clang::OptionalFileEntryRef found) {
    const Locator::File& included = locator_.file(found);
    const Arrival* const arrival = found ? arrival_of(included.key) : nullptr;
    const bool is_projects = locator_.file(hash).owner == Owner::project;
    inclusions_ += is_projects ? 1 : 0;
    if (arrival != nullptr && arrival->has_come) {
        return;
    }
    if (is_projects && found && included.owner != Owner::project && !is_standard_header(spelled)) {
        const std::vector<std::string>& order = precompiled.headers;
        next_header_ = static_cast<std::size_t>(
            std::find(order.begin() + static_cast<std::ptrdiff_t>(next_header_), order.end(), spelled) - order.begin());
        is_order_broken_ = is_order_broken_ || next_header_ == order.size() || arrival == nullptr;
    }
    if (arrival != nullptr) {
        arriving_includes_.push_back(hash);
        arrive(static_cast<std::size_t>(arrival - arrivals_.data()), hash);
    }
}

void Hoisting::MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) {
    const clang::MacroInfo& macro = *directive->getMacroInfo();
    const clang::IdentifierInfo* const identifier = name.getIdentifierInfo();
    // `#define x x` changes nothing.
    const bool is_idle = macro.getNumTokens() == 1 && macro.getReplacementToken(0).getIdentifierInfo() == identifier;
    if (locator_.file(name.getLocation()).owner == Owner::project && !is_idle) {
        changed_.insert(hash_of(identifier->getName()));
    }
}

void Hoisting::MacroUndefined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                              const clang::MacroDirective* /*directive*/) {
    if (locator_.file(name.getLocation()).owner == Owner::project) {
        changed_.insert(hash_of(name.getIdentifierInfo()->getName()));
    }
}

void Hoisting::PragmaDirective(clang::SourceLocation at, clang::PragmaIntroducerKind /*introducer*/) {
    if (locator_.file(at).owner == Owner::project) {
        const char* const text = locator_.sources.getCharacterData(at);
        const std::string_view line = {text, std::strcspn(text, "\n")};
        is_order_broken_ |= contains(line, "pack") || contains(line, "poison") || contains(line, "_macro");
    }
}

void Hoisting::on_use(const clang::Token& name, const clang::MacroInfo& macro) {
    const auto is_there = [this](const clang::MacroInfo& each) {
        const Arrival* const arrival = arrival_of(locator_.file(each.getDefinitionLoc()).key);
        return arrival == nullptr || arrival->has_come;
    };
    if (is_spoilt_ || !locator_.sources.isLoadedSourceLocation(macro.getDefinitionLoc()) || is_there(macro)) {
        return;
    }
    const Owner user = locator_.file(name.getLocation()).owner;
    is_spoilt_ = user == Owner::project || (user == Owner::sdk && judges_sdk_headers_);
    // Several headers define NULL and the like, and all alike.
    for (clang::MacroDirective* directive = preprocessor_.getLocalMacroDirectiveHistory(name.getIdentifierInfo());
         directive != nullptr && is_spoilt_; directive = directive->getPrevious()) {
        const clang::MacroInfo* const other = directive->getMacroInfo();
        is_spoilt_ = other == nullptr || !is_there(*other) || !other->isIdenticalTo(macro, preprocessor_, true);
    }
}

bool Hoisting::is_before(clang::SourceLocation first, clang::SourceLocation second) const {
    const clang::SourceManager& sources = locator_.sources;
    return first.isValid() && second.isValid() &&
           sources.isBeforeInTranslationUnit(sources.getExpansionLoc(first), sources.getExpansionLoc(second));
}

bool Hoisting::is_harmless(const clang::DeclContext& scope) const {
    for (std::size_t i = 0; i < arrivals_.size() && scope.isTranslationUnit(); ++i) {
        if (is_spoilt_ || (precompiled.files[i].origin == Precompiled::Origin::ordered && !arrivals_[i].has_come)) {
            return false;
        }
    }
    for (const clang::Decl* const declaration : scope.noload_decls()) {
        if (declaration->isFromASTFile() || declaration->isImplicit() || arriving_includes_.empty() ||
            locator_.file(*declaration).owner != Owner::project) {
            continue;
        }
        const clang::SourceLocation begin = declaration->getBeginLoc();
        if (!is_before(begin, arriving_includes_.back())) {
            break;
        }
        const bool holds_include = std::ranges::any_of(arriving_includes_, [&](clang::SourceLocation at) {
            return is_before(begin, at) && is_before(at, declaration->getEndLoc());
        });
        const bool is_early = is_before(begin, last_ordered_);
        const auto* const named = llvm::dyn_cast<clang::NamedDecl>(declaration);
        const Digest name = named != nullptr ? hash_of(named->getNameAsString()) : 0;
        const auto spells_in_order = [name](const Precompiled::File& file) {
            return file.origin == Precompiled::Origin::ordered && file.spells(name);
        };
        const bool may_collide = llvm::isa<clang::UsingDirectiveDecl>(declaration) ||
                                 (std::ranges::binary_search(precompiled.names.keys, name) &&
                                  std::ranges::any_of(precompiled.files, spells_in_order));
        // The C library's headers do not mind extern "C".
        const auto* const linkage = llvm::dyn_cast<clang::LinkageSpecDecl>(declaration);
        if (linkage != nullptr ? (holds_include && is_early) || !is_harmless(*linkage)
                               : holds_include || (is_early && may_collide)) {
            return false;
        }
    }
    return true;
}

bool Hoisting::meets(const NeededFiles& need, clang::SourceLocation at) const {
    return std::ranges::any_of(need, [&](Digest file) {
        const Arrival* const arrival = arrival_of(file);
        return arrival == nullptr || (arrival->has_come && !is_before(at, arrival->at));
    });
}

bool Hoisting::may_cause(clang::SourceLocation at, const std::vector<clang::SourceLocation>& places) const {
    return at.isInvalid() || is_before(at, last_ordered_) ||
           std::ranges::any_of(places,
                               [&](clang::SourceLocation place) { return !meets({locator_.file(place).key}, at); });
}

} // namespace gpucompat
