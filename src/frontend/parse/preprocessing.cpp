#include "frontend/parse/preprocessing.h"

#include "base/io/digest.h"
#include "base/syntax/text.h"
#include "knowledge/rules/conventions.h"

#include <unordered_set>

namespace gpucompat {

Preprocessing::Preprocessing(clang::Preprocessor& preprocessor, Locator& locator, const Hoisting* hoisting,
                             Facts& facts)
    : Listener(preprocessor, locator), hoisting_(hoisting), facts_(facts) {
    // A precompiled header takes the place of most of these lines.
    for (const std::string_view line : split(preprocessor.getPredefines(), '\n')) {
        const std::string_view rest = line.substr(line.find(' ') + 1);
        const std::string name(rest.substr(0, end_of_name(rest, 0)));
        if (line.starts_with("#define ")) {
            facts.command_macros[name] = rest.substr(name.size());
            facts.declared_names.insert(name);
        } else if (line.starts_with("#undef ")) {
            facts.command_macros.erase(name);
        }
    }
}

void Preprocessing::on_file(clang::FileID id, LexedFileChangeReason reason) {
    if (reason == LexedFileChangeReason::ExitFile) {
        is_in_source_ = is_in_source_ || id == locator_.sources.getMainFileID();
    } else if (const Locator::File& file = locator_.file(id); !file.path.empty()) {
        reads.try_emplace(&file, Read{.is_forced = !is_in_source_});
        inclusions_[id] = facts_.inclusions.size() - 1;
    }
}

void Preprocessing::on_include(clang::SourceLocation hash, llvm::StringRef spelled, clang::OptionalFileEntryRef found) {
    const Locator::File& includer = locator_.file(hash);
    const Locator::File& included = locator_.file(found);
    facts_.spelled_includes.emplace(spelled);
    if (includer.owner == Owner::project) {
        facts_.inclusions.push_back({locator_.spot(hash), spelled.str(), included.path, included.owner, {}});
    } else if (!includer.path.empty()) {
        reads[&includer].includes.push_back(&included);
    } else if (included.owner == Owner::project) {
        facts_.forced_headers.push_back(included.path);
    }
}

void Preprocessing::HasInclude(clang::SourceLocation /*at*/, llvm::StringRef spelled, bool /*is_angled*/,
                               clang::OptionalFileEntryRef /*found*/, clang::SrcMgr::CharacteristicKind /*kind*/) {
    probed_includes.emplace(spelled);
}

void Preprocessing::MacroDefined(const clang::Token& name, const clang::MacroDirective* /*directive*/) {
    const llvm::StringRef spelling = name.getIdentifierInfo()->getName();
    if (const Locator::File& file = locator_.file(name.getLocation()); file.owner == Owner::project) {
        facts_.declared_names.emplace(spelling);
    } else if (!file.path.empty()) {
        reads[&file].macros.push_back(hash_of(spelling));
    }
}

void Preprocessing::on_use(const clang::Token& name, const clang::MacroInfo& /*macro*/) {
    const bool is_projects = locator_.file(name.getLocation()).owner == Owner::project;
    if (is_projects && name.getLocation().isFileID()) {
        facts_.macro_expansions.push_back(locator_.spot(name.getLocation()));
    }
    if (is_projects && is_in_code_) {
        facts_.macros_in_code.insert(name.getIdentifierInfo()->getName().str());
    }
}

/// Gives each #include the definition that it leaves behind, and wants the names in those too.
void Preprocessing::add_outside_macro(std::string_view name, std::vector<std::string_view>& wanted) {
    std::set<std::size_t> settled;
    for (const clang::MacroDirective* directive =
             preprocessor_.getLocalMacroDirectiveHistory(preprocessor_.getIdentifierInfo(name));
         directive != nullptr; directive = directive->getPrevious()) {
        const clang::SourceLocation at = directive->getLocation();
        const Locator::File& file = locator_.file(at);
        const auto local = inclusions_.find(locator_.sources.getFileID(at));
        const std::optional<std::size_t> inclusion = file.path.empty()            ? no_index
                                                     : local != inclusions_.end() ? local->second
                                                                                  : hoisting_->inclusion_of(file);
        const auto* const definition = llvm::dyn_cast<clang::DefMacroDirective>(directive);
        if (at.isInvalid() || file.owner == Owner::project || !inclusion || !settled.insert(*inclusion).second ||
            definition == nullptr) {
            continue;
        }
        (inclusion == no_index ? facts_.predefined : facts_.inclusions[*inclusion].defines)
            .emplace(name, definition_of(*definition->getInfo()));
        for (const clang::Token& token : definition->getInfo()->tokens()) {
            if (token.getIdentifierInfo() != nullptr) {
                wanted.emplace_back(token.getIdentifierInfo()->getName());
            }
        }
    }
}

void Preprocessing::finish(Sources& sources) {
    std::vector<std::string_view> wanted;
    const auto add_file = [this](const std::string& path, const FileIdentity& identity,
                                 const std::vector<Digest>& macros) {
        facts_.files_read.insert(path);
        if (identity.owner == Owner::sdk) {
            facts_.sdk_headers.insert(identity.header);
        } else if (identity.owner == Owner::system) {
            facts_.system_macros.insert(facts_.system_macros.end(), macros.begin(), macros.end());
        }
    };
    for (const auto& [file, read] : reads) {
        add_file(file->path, *file, read.macros);
        const SourceFile* const text = file->owner == Owner::project ? sources.find(file->path) : nullptr;
        for (std::size_t i = 0; text != nullptr && i < text->directives().size(); ++i) {
            for (std::size_t j = text->directives()[i].first_token; j < text->directives()[i].end_token; ++j) {
                if (text->tokens()[j].kind == TokenKind::identifier) {
                    wanted.push_back(text->spelling(j));
                }
            }
        }
    }
    if (hoisting_ != nullptr) {
        const Precompiled& precompiled = hoisting_->precompiled;
        for (std::size_t i = 0; i < precompiled.files.size(); ++i) {
            add_file(precompiled.files[i].path, hoisting_->identity_of(i), precompiled.files[i].macros);
        }
        facts_.spelled_includes.insert(precompiled.spelled_includes.begin(), precompiled.spelled_includes.end());
    }
    // Clang spells each pasted token in its newest scratch buffer, and ends it with a null.
    const clang::SourceManager& manager = locator_.sources;
    clang::FileID scratch;
    for (unsigned i = 1; i < manager.local_sloc_entry_size(); ++i) {
        const clang::SrcMgr::SLocEntry& entry = manager.getLocalSLocEntry(i);
        if (entry.isFile() && entry.getFile().getName() == "<scratch space>") {
            scratch = manager.getFileID(clang::SourceLocation::getFromRawEncoding(entry.getOffset()));
        } else if (entry.isExpansion() && scratch.isValid() &&
                   manager.isInFileID(entry.getExpansion().getSpellingLoc(), scratch) &&
                   locator_.file(entry.getExpansion().getExpansionLocStart()).owner == Owner::project) {
            const std::string_view name = manager.getCharacterData(entry.getExpansion().getSpellingLoc());
            if (platform_by_prefix(name)) {
                facts_.pasted_names.emplace(name);
            }
        }
    }
    for (std::unordered_set<std::string_view> done; !wanted.empty();) {
        const std::string_view name = wanted.back();
        wanted.pop_back();
        if (done.insert(name).second) {
            add_outside_macro(name, wanted);
        }
    }
    std::ranges::sort(facts_.system_macros);
}

} // namespace gpucompat
