#include "machine/store/listing.h"
#include "machine/store/store.h"
#include "outputs/cli/commands.h"

#include <iostream>

namespace gpucompat::cli {

void add_sdk_command(CLI::App& app, Invocation& /*invocation*/) {
    struct Arguments {
        std::vector<std::string> releases;
        std::string folder;
        std::string format = "text";
        bool with_compiler = false;
    };
    const std::shared_ptr<Arguments> given = std::make_shared<Arguments>();
    CLI::App* const sdk = app.add_subcommand("sdk", "List, install, add and remove toolkits' headers");
    sdk->require_subcommand(1);

    CLI::App* const list = sdk->add_subcommand("list", "Show the toolkits at hand, and those that can be installed");
    list->add_option("--format", given->format, "The output's format")->check(CLI::IsMember({"text", "json"}));
    list->callback([given] {
        std::vector<Toolkit> toolkits = installed_toolkits();
        std::ranges::move(stored_toolkits(), std::back_inserter(toolkits));
        std::cout << (given->format == "json" ? list_as_json(toolkits) : list_as_text(toolkits));
    });

    CLI::App* const install =
        sdk->add_subcommand("install", "Get a release's headers from conda-forge, Debian or NVIDIA");
    install->add_option("RELEASE", given->releases, "Such as cuda@12.4, cuda@12.. or rocm@all")
        ->required()
        ->delimiter(',');
    install->add_flag("--with-compiler", given->with_compiler, "Also get a CUDA release's nvcc");
    add_word(*install, "--into", "DIR", given->folder, "Lay them out under this folder, and not in the store");
    install->callback([given] {
        ReleaseSet releases;
        for (const std::string& request : given->releases) {
            releases.merge(select_packaged(request));
        }
        for (const Release release : releases) {
            const std::filesystem::path folder =
                install_sdk(release, given->with_compiler ? Contents::with_compiler : Contents::headers,
                            given->folder.empty() ? store_directory() : std::filesystem::path(given->folder),
                            [](const std::string& line) { std::cerr << line << '\n'; });
            std::cout << id_of(release) << " is in " << folder.string() << '\n' << std::flush;
        }
    });

    CLI::App* const add = sdk->add_subcommand("add", "Remember a toolkit that is not in a usual place");
    add->add_option("DIR", given->folder, "The toolkit's root")->required();
    add->callback([given] {
        for (const Toolkit& toolkit : add_sdk(given->folder)) {
            std::cout << id_of(toolkit.release) << " is in " << toolkit.root.string() << '\n';
        }
    });

    CLI::App* const remove = sdk->add_subcommand("remove", "Delete installed headers, or forget an added toolkit");
    remove->add_option("RELEASE", given->releases, "Such as cuda@12.4")->required();
    remove->callback([given] {
        for (const std::string& release : given->releases) {
            remove_sdk(release);
            std::cout << "removed " << release << '\n';
        }
    });
}

} // namespace gpucompat::cli
