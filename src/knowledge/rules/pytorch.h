#pragma once

#include "gpucompat/report.h"
#include "knowledge/rules/catalog.h"

namespace gpucompat {

/// A method whose result some macros no longer take.
struct RefusedArgument {
    std::string macros; ///< A pattern.
    std::string method;
    std::string from;
};

/// What rules/pytorch.json says. PyTorch is mostly templates, so it has no history, and is parsed from real headers.
struct PyTorchFacts {
    struct Removal {
        std::vector<std::string> names;
        std::string from;
    };

    std::vector<std::string> headers;         ///< Patterns.
    std::vector<std::string> include_folders; ///< What follows the include folder in each that is searched.
    std::vector<std::string> sdk_headers;     ///< Those that its own include, and the history cannot write.
    std::vector<std::string> flags;
    std::vector<std::string> cuda_flags;
    std::vector<std::string> hip_flags;
    std::map<std::string, std::string> usual_standards;
    std::map<std::string, std::string> needed_standards;
    std::vector<Removal> removals;
    std::vector<RefusedArgument> refused_arguments;
    std::map<std::string, std::string> architectures;
    std::string checks_toolkit_from;
    std::map<std::string, std::vector<std::string>> wheels;
};

const PyTorchFacts& pytorch_facts();

/// For "2.6".
Release pytorch_release(std::string_view version);

bool is_pytorch_header(std::string_view spelled);
bool is_about_pytorch(const Finding& finding);

/// The release from which PyTorch surely lacks the name or the header, if `release` is that or later.
std::optional<Release> removal_from_pytorch(std::string_view name, Release release);

/// In one of the tables of standards: the number that holds on `release`, and the release from which it does.
std::pair<Release, std::string> standard_in(const std::map<std::string, std::string>& table, Release release);

/// The toolkits for which it has wheels.
ReleaseSet wheels_of(Release release);

/// The releases whose extension builder takes "8.6" or "Hopper".
ReleaseSet pytorch_releases_with(std::string_view architecture, const Catalog& catalog);

} // namespace gpucompat
