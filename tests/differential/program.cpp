#include "differential/program.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

namespace gpucompat::test {

std::map<std::string, std::string> Program::files() const {
    std::map<std::string, std::string> files;
    std::string head;
    std::string includes;
    std::string body;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const Piece& piece = pieces[i];
        head += piece.before_header;
        if (!piece.header.empty()) {
            includes += route == Route::through_macro
                            ? fmt::format("#define HEADER{0} <{1}>\n#include HEADER{0}\n", i, piece.header)
                            : fmt::format("#include <{}>\n", piece.header);
        }
        std::string code = replaced(piece.code, "`", std::to_string(i)) + '\n';
        for (const std::string& wrap : piece.wraps) {
            code = replaced(replaced(wrap, "`", std::to_string(i)), "@", code);
        }
        if (piece.is_in_header) {
            files[fmt::format("part{}.h", i)] = code;
            code = fmt::format("#include \"part{}.h\"\n", i);
        }
        body += code;
    }
    if (route == Route::through_library || route == Route::by_command) {
        files["library/gpu.h"] = includes;
        includes = route == Route::by_command ? "" : "#include <gpu.h>\n";
    }
    files["main" + extension] = head + includes + "#include <stddef.h>\n" + body;
    return files;
}

std::vector<std::string> Program::all_flags(const std::filesystem::path& library) const {
    std::vector<std::string> all = flags;
    if (route == Route::through_library) {
        all.insert(all.end(), {"-isystem", library});
    } else if (route == Route::by_command) {
        all.insert(all.end(), {"-include", library / "gpu.h"});
    }
    return all;
}

std::string Program::text() const {
    std::string text = fmt::format("flags: {}\n", fmt::join(all_flags("library"), " "));
    for (const auto& [name, content] : files()) {
        text += fmt::format("-- {}\n{}", name, content);
    }
    return text;
}

std::vector<Program> Program::simpler() const {
    std::vector<Program> all;
    for (std::ptrdiff_t i = 0; pieces.size() > 1 && i < std::ssize(pieces); ++i) {
        all.push_back(*this);
        all.back().pieces.erase(all.back().pieces.begin() + i);
    }
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        if (!pieces[i].wraps.empty()) {
            all.emplace_back(*this).pieces[i].wraps.pop_back();
        }
        if (pieces[i].is_in_header) {
            all.emplace_back(*this).pieces[i].is_in_header = false;
        }
    }
    if (route != Route::plain) {
        all.emplace_back(*this).route = Route::plain;
    }
    for (std::ptrdiff_t i = 0; i < std::ssize(flags); ++i) {
        all.push_back(*this);
        all.back().flags.erase(all.back().flags.begin() + i);
    }
    return all;
}

} // namespace gpucompat::test
