#include "build/reading/readers.h"

#include "io/file.h"
#include "syntax/text.h"

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// The architectures that a Makefile or a setup.py at or above `folder` may hand to CMake with -D.
Settings cache_from_wrappers(Evaluation& evaluation, fs::path folder) {
    Settings cache;
    for (; is_within(folder, evaluation.files.root()) && folder.has_relative_path(); folder = folder.parent_path()) {
        for (const char* const name : {"Makefile", "setup.py"}) {
            const Text* const text = evaluation.files.text_of(folder / name);
            for (const Text& line : text != nullptr ? pieces_of(*text, "\n") : std::vector<Text>()) {
                const std::string spelled = plain(line);
                for (std::size_t at = spelled.find("-D"); at < spelled.find('#'); at = spelled.find("-D", at + 1)) {
                    const std::string variable = spelled.substr(at + 2, end_of_name(spelled, at + 2) - at - 2);
                    const std::size_t equals = spelled.find('=', at);
                    if ((contains(variable, "ARCH") || variable.ends_with("GPU_TARGETS")) &&
                        equals != std::string::npos) {
                        const std::size_t first = std::min(spelled.find_first_not_of("=\"'", equals), line.size());
                        const std::size_t end = std::min(spelled.find_first_of("\"' $", first), line.size());
                        cache[variable] = doubted(copied(TextView(line).subspan(first, end - first)), line[at].origin) +
                                          literal(";") + unknown(line[at].origin);
                    }
                }
            }
        }
    }
    return cache;
}

} // namespace

void read_build(Evaluation& evaluation, const fs::path& file) {
    const std::string name = file.filename();
    if (name == "CMakeLists.txt" || name.ends_with(".cmake")) {
        read_cmake(evaluation, file, cache_from_wrappers(evaluation, file.parent_path()));
    } else if (name.starts_with("configure.")) {
        read_autoconf(evaluation, file);
    } else if (name == "pyproject.toml") {
        read_pyproject(evaluation, file);
    } else if (name == "setup.py") {
        read_setup_py(evaluation, file);
    } else if (name == "meson.build") {
        read_meson(evaluation, file);
    } else {
        read_makefile(evaluation, file);
    }
}

} // namespace gpucompat::reading
