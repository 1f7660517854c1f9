#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

/// Whose a file is. `system` is any other header from outside the project.
enum class Owner { project, sdk, system };

/// A byte in a file, by its canonical path. The path is empty for the command line and for pasted tokens.
struct SourceOffset {
    std::string file;
    std::size_t offset = 0;
    Owner owner = Owner::system;

    friend std::strong_ordering operator<=>(const SourceOffset&, const SourceOffset&) = default;
};

struct ByteRange {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// Macros by name, each as the rest of its #define line: " 12040", "(a, b) a + b", or empty.
using MacroDefinitions = std::map<std::string, std::string, std::less<>>;

/// An #include that was carried out in a file of the project's.
struct Inclusion {
    SourceOffset at; ///< The `#`.
    std::string spelled;
    std::string resolved; ///< Empty if it was not found.
    Owner owner = Owner::system;
    /// For a header from outside the project: the macros that it defined, of those that the project's directives
    /// name, directly or through other macros.
    MacroDefinitions defines;
};

/// A declaration in the SDK's headers.
struct SdkEntity {
    std::string name; ///< Qualified, as the headers declare it after macros: with `_v2`.
    std::string header;
    bool is_function = false;
};

/// What one of clang's diagnostics says, by its ID in rules/diagnostics.json.
enum class Meaning {
    other,
    missing_header,
    missing_name,
    missing_member,
    incomplete_type,
    call,
    redefinition,
    deprecated,
    directive, ///< #error or #warning.
    assertion,
    // Those of notes.
    candidate,
    missing_body,
    opening_bracket,
    found, ///< A macro or a declaration that the name at fault leads to.
};

struct DiagnosticNote {
    SourceOffset at;
    Meaning meaning = Meaning::other;
    std::optional<SdkEntity> entity;       ///< The declaration that it points at.
    std::vector<std::string> refused_type; ///< Of an argument that a candidate cannot take: as written, and canonical.
};

/// An error or a deprecation that the unit's own compiler gives too.
struct Diagnostic {
    bool is_error = false;
    Meaning meaning = Meaning::other;
    std::string name;  ///< What it is about.
    std::string owner; ///< The namespace or record that lacks `name`.
    /// The types and declarations among its arguments, with those that they are made of.
    std::vector<std::string> involved;
    std::string message; ///< For people only, as is `reason`.
    std::string reason;  ///< Why a call's first candidate does not fit, or what a deprecation advises.
    SourceOffset at; ///< Where it is written: for a macro's body the expansion, for a macro's argument the argument.
    /// The places in macro definitions that it was expanded from, outermost first.
    std::vector<SourceOffset> macro_bodies;
    /// For one outside the project: the project's template instantiation, or else #include, that led to it.
    std::optional<SourceOffset> reached_from;
    bool is_instantiated = false;
    bool is_on_device = false; ///< In the pass for the device, and in a function that it runs.
    std::string header;        ///< The SDK's header that it lies in, if it does.
    std::vector<DiagnosticNote> notes;
};

inline bool is_refusal(const Diagnostic& diagnostic) {
    return diagnostic.meaning == Meaning::directive || diagnostic.meaning == Meaning::assertion;
}

/// A reference from the project's code to a declaration in the SDK.
struct Use {
    SourceOffset at;
    std::string name;
    std::string header;
    bool is_function = false;

    friend std::strong_ordering operator<=>(const Use&, const Use&) = default;
};

enum class Side { host, device };

/// Flags can allow a `constexpr_call` and a `launch`. A `construct` is one of the language's, such as throw.
enum class Crossing { call, constexpr_call, variable, construct, launch };

/// A use of something that does not exist on the caller's side. One of the project's own has no header.
struct SideFault {
    Use use;
    Side caller = Side::host;
    Crossing crossing = Crossing::call;
    std::uint64_t through = 0; ///< A member that the compiler writes. If the host uses it too, it is for both sides.
    bool is_compiled = true;   ///< nvcc does not look into an inline __device__ function that nothing calls.

    friend std::strong_ordering operator<=>(const SideFault&, const SideFault&) = default;
};

/// A variable, parameter or field of the project's whose type is, or points at, a record of the SDK's.
struct SdkVariable {
    SourceOffset at;
    std::string name;
    std::string record;

    friend std::strong_ordering operator<=>(const SdkVariable&, const SdkVariable&) = default;
};

/// An asm statement that a kernel comes to, or the name of a function that stands for one.
struct InlinePtx {
    SourceOffset at;
    std::string text;

    friend std::strong_ordering operator<=>(const InlinePtx&, const InlinePtx&) = default;
};

/// A kernel that is compiled: no template, or an instantiation of one.
struct Kernel {
    SourceOffset at;
    std::string name;
    std::size_t parameter_bytes = 0;

    friend std::strong_ordering operator<=>(const Kernel&, const Kernel&) = default;
};

/// What one parse of one file shows, as plain values.
struct Facts {
    std::string main_file;
    /// Each file of the project's that was read, with the ranges that the preprocessor skipped every time, in order.
    /// A range runs from the `#` of the directive that starts it into the directive that ends it.
    std::map<std::string, std::vector<ByteRange>> project_files;
    std::vector<Inclusion> inclusions;       ///< In the order in which they were carried out.
    std::vector<std::string> forced_headers; ///< The project's that the command has read before the file, in order.
    /// The macros defined before the file's first line, by the compiler, the command or a forced include, of those
    /// that the project's directives name.
    MacroDefinitions predefined;
    MacroDefinitions command_macros;          ///< All that the compiler and the command define.
    std::vector<std::uint64_t> system_macros; ///< The sorted hashes of the names that other libraries' headers define.
    std::vector<SourceOffset> macro_expansions; ///< Those written in the project's files, tests in conditions included.
    std::set<std::string> macros_in_code;       ///< Those that its code expands, directly or through others.
    std::vector<Diagnostic> diagnostics;
    std::vector<Use> uses;
    std::vector<Use> resolved_calls; ///< The calls to the SDK whose arguments clang held against a declaration.
    /// Where code that is emitted names an instance of a kernel template whose body the file does not give.
    std::vector<Use> undefined_kernels;
    std::vector<SideFault> side_faults;
    std::set<std::string> called_on_device; ///< The SDK's functions whose side is checked there.
    std::vector<SdkVariable> sdk_variables;
    std::set<std::string> measured_records; ///< The SDK's, by sizeof and its like. An empty name stands for any.
    /// For the read of a member that its struct lacks: the SDK's call `f(&object, argument)` that always runs before
    /// it, if neither the object nor the argument can have changed since. Otherwise no place.
    std::map<SourceOffset, SourceOffset> fillings;
    std::vector<Kernel> kernels;
    std::vector<InlinePtx> inline_ptx;
    std::set<std::string, std::less<>> declared_names; ///< What the project declares or defines, unqualified.
    std::set<std::string> pasted_names;                ///< Names like the SDK's that macros pasted in the project.
    std::set<std::string> device_functions;            ///< The free functions among them that are for the device.
    /// For each spot that the request asked about: the standard header that declares what is named there.
    std::map<SourceOffset, std::string> standard_headers;
    std::set<std::string> spelled_includes; ///< Every #include that was carried out, as it is spelled.
    std::set<std::string> sdk_headers;      ///< Those that were read, as an #include spells them.
    std::set<std::string> files_read;       ///< Every file, whoever's it is.
    std::set<std::string> searched_directories;
};

} // namespace gpucompat
