#include "tools/probe/library.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

namespace gpucompat::probe {

Library::Library(const std::string& file, ErrorNamer namer) : handle_(dlopen(file.c_str(), RTLD_NOW)), namer_(namer) {
    if (handle_ == nullptr) {
        throw Stop({Status::fail, dlerror()});
    }
}

std::string Library::path() const {
    link_map* map = nullptr;
    dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return std::filesystem::weakly_canonical(map->l_name);
}

void* Library::find(const char* name) const {
    return dlsym(handle_, name);
}

void* Library::require(const char* name, Version since) const {
    if (void* address = find(name)) {
        return address;
    }
    if (version_.known() && version_ < since) {
        throw Stop({Status::unsupported,
                    std::string(name) + " came with release " + since.text() + "; the driver is " + version_.text(), "",
                    "Update the driver to use it."});
    }
    throw Stop({Status::fail, path() + " does not export " + name, "", "Reinstall the package that it belongs to."});
}

void Library::check(const char* function, int code) const {
    if (code != 0) {
        throw Stop(failure(function, code));
    }
}

Outcome Library::failure(const char* function, int code) const {
    const std::string name = namer_ != nullptr ? namer_(*this, code) : "";
    const std::string number = std::to_string(code);
    return {Status::fail,
            std::string(function) + " returned " + (name.empty() ? "error " + number : name + " (" + number + ")"),
            name};
}

} // namespace gpucompat::probe
