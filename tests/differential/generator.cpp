// Composes programs of entities that differ between releases, ways to use them, wrappings and flags.
#include "base/syntax/text.h"
#include "differential/program.h"
#include "knowledge/rules/device_limits.h"

#include <fmt/format.h>

#include <random>

namespace gpucompat::test {
namespace {

using Texts = std::vector<std::string>;

class Generator {
public:
    Generator(unsigned seed, const Rules& rules, const ReleaseSet& releases,
              const std::function<bool(const std::string&)>& has_header)
        : random_(seed), rules_(rules), releases_(releases.begin(), releases.end()), has_header_(has_header) {}

    Program run() {
        const std::size_t kind = below(100);
        program_.extension = kind < 50 ? ".c" : kind < 92 ? ".cpp" : ".cu";
        for (std::size_t count = 1 + below(2); count > 0; --count) {
            const std::size_t what = below(20);
            Piece piece = is_cuda() && what < 12 ? device_piece() : what < 18 ? entity_piece() : version_piece();
            wrap(piece);
            program_.pieces.push_back(piece);
        }
        program_.route = below(4) == 0
                             ? pick(std::vector{Route::through_macro, Route::through_library, Route::by_command})
                             : Route::plain;
        if (!is_cuda() && below(5) == 0) {
            program_.flags.emplace_back("-Werror=deprecated-declarations");
            if (below(3) == 0) {
                program_.flags.push_back(pick(Texts{"-DCUDA_ENABLE_DEPRECATED", "-DDISABLE_CUSPARSE_DEPRECATED"}));
            }
        }
        if (is_cuda()) {
            program_.flags.emplace_back("--extended-lambda");
            const std::string flags =
                pick(Texts{"", "-arch=sm_60", "-arch=sm_75", "-arch=sm_80", "-arch=sm_90", "-arch=sm_80 -std=c++20",
                           "-arch=sm_75 -gencode=arch=compute_80,code=sm_86", "-arch=sm_80 --split-compile=2"});
            for (const std::string_view flag : split(flags, ' ')) {
                program_.flags.emplace_back(flag);
            }
        }
        return program_;
    }

private:
    bool is_c() const { return program_.extension == ".c"; }
    bool is_cuda() const { return program_.extension == ".cu"; }
    std::size_t below(std::size_t count) { return random_() % count; }

    template <class Item>
    Item pick(const std::vector<Item>& items) {
        return items.at(below(items.size()));
    }

    std::string asserting(const std::string& condition) {
        return pick(
            Texts{fmt::format("{}({}, \"\");", is_c() ? "_Static_assert" : "static_assert", condition),
                  fmt::format("typedef char check`[{} ? 1 : -1];", condition),
                  fmt::format("enum {{ value` = {} }};\nextern char room`[value` ? 1 : -1];", condition),
                  fmt::format("#define VALUE` ({})\nstruct Bits` {{ int one : VALUE` ? 1 : 99; }};", condition)});
    }

    /// One of the forms of a name of this kind that is not alike on all the releases. The large libraries, which have
    /// most of the names, get a smaller share.
    Declaration differing(EntityKind kind) {
        static const Texts names = rules_.history.names(Family::cuda);
        while (true) {
            const std::string& name = names[below(names.size())];
            const auto entries = rules_.history.with_name(Family::cuda, name);
            if (entries.empty() || !entries.front()->header->is_generated || name.starts_with('_') ||
                (kind == EntityKind::field) != contains(name, "::") ||
                (entries.front()->header->component->layout->is_large && below(8) != 0)) {
                continue;
            }
            auto forms = rules_.history.declarations(name, Family::cuda);
            std::erase_if(forms, [&](const Declaration& form) {
                const auto count = static_cast<std::size_t>(
                    std::ranges::count_if(releases_, [&](Release release) { return form.releases.contains(release); }));
                // A record's own line stays the same when its members change.
                return form.kind != kind || count == 0 || (count == releases_.size() && kind != EntityKind::record) ||
                       (form.cxx_only && is_c()) || contains(form.text, "template") || !has_header_(header_for(form));
            });
            if (!forms.empty()) {
                return pick(forms);
            }
        }
    }

    static std::string header_for(const Declaration& form) {
        return form.component == "runtime"     ? "cuda_runtime.h"
               : form.header == "cublas_api.h" ? "cublas_v2.h"
               : form.component == "NPP"       ? "npp.h"
               : form.component == "CUPTI"     ? "cupti.h"
                                               : form.header;
    }

    Texts function_uses(const Declaration& form) const {
        Texts types;
        Texts parameters;
        Texts arguments;
        for (const Parameter& parameter : form.parameters) {
            types.push_back(fmt::format("__typeof__({})", parameter.type));
            arguments.push_back(fmt::format("a{}", arguments.size()));
            parameters.push_back(types.back() + ' ' + arguments.back());
        }
        const std::string head = fmt::format("void use`({})", join(parameters, ", "));
        const std::string call = fmt::format("{}({})", form.name, join(arguments, ", "));
        Texts uses = {fmt::format("{} {{ {}; }}", head, call),
                      fmt::format("#define CALL` {}\n{} {{ CALL`; }}", call, head),
                      fmt::format("#define TWICE`(x) x; x\n{} {{ TWICE`({}); }}", head, call),
                      fmt::format("{} {{ (void)sizeof(({}, 1)); }}", head, call),
                      fmt::format("void* address`(void) {{ return (void*)&{}; }}", form.name),
                      fmt::format("void use`(void) {{ {} (*local)({}) = {}; (void)local; }}", form.type,
                                  types.empty() ? "void" : join(types, ", "), form.name)};
        if (!is_c()) {
            uses.push_back(fmt::format("{} {{ [&] {{ {}; }}(); }}", head, call));
            uses.push_back(fmt::format("template <class... T> void pass`(T... t) {{ {}(t...); }}\n{} {{ pass`({}); }}",
                                       form.name, head, join(arguments, ", ")));
            uses.push_back(
                fmt::format("template <class F> struct Holder` {{}};\nHolder`<decltype(&{})> held`;", form.name));
        }
        return uses;
    }

    std::string type_named(const std::string& record) const {
        const auto forms = rules_.history.declarations(record, Family::cuda);
        const bool has_alias = std::ranges::count(forms, EntityKind::type_alias, &Declaration::kind) > 0;
        return has_alias || !is_c()
                   ? record
                   : (!forms.empty() && forms.front().text.starts_with("union") ? "union " : "struct ") + record;
    }

    Piece field_piece(const Declaration& form) {
        const std::string type = type_named(form.name.substr(0, form.name.find("::")));
        const std::string path = replaced(form.name.substr(form.name.find("::") + 2), "::", ".");
        Texts uses = {fmt::format("void use`({}* p) {{ (void)p->{}; }}", type, path),
                      fmt::format("{}* get`(void);\nvoid use`(void) {{ (void)sizeof get`()->{}; }}", type, path),
                      asserting(fmt::format("offsetof({}, {}) % {} < 8", type, path, 16 << below(3))),
                      fmt::format("struct Own` {{ {} inner; }};\nvoid use`(struct Own` own) {{ (void)own.inner.{}; }}",
                                  type, path)};
        if (!is_c()) {
            uses.push_back(fmt::format(
                "template <class T> void read`(T& t) {{ (void)t.{}; }}\nvoid use`({}& p) {{ read`(p); }}", path, type));
        }
        if (below(8) == 0 && !is_cuda()) {
            return {header_for(form), "int unused`;", fmt::format("#define {} 1\n", unqualified(form.name))};
        }
        return {header_for(form), pick(uses)};
    }

    Piece entity_piece() {
        const Declaration form =
            differing(pick(std::vector{EntityKind::function, EntityKind::function, EntityKind::field, EntityKind::field,
                                       EntityKind::enumerator, EntityKind::record, EntityKind::type_alias}));
        const std::string& name = form.name;
        if (form.kind == EntityKind::field) {
            return field_piece(form);
        }
        Texts uses;
        if (form.kind == EntityKind::function) {
            uses = function_uses(form);
        } else if (form.kind == EntityKind::enumerator) {
            uses = {fmt::format("long use`(void) {{ return {}; }}", name),
                    fmt::format("int use`(long x) {{ return x == {}; }}", name),
                    fmt::format("int use`(long x) {{ switch (x) {{ case {}: return 1; }} return 0; }}", name),
                    asserting(fmt::format("{} == {}", name, form.value)), fmt::format("enum {{ {} = 7 }};", name)};
        } else {
            const std::string type = type_named(name);
            uses = {fmt::format("extern {}* pointer`;", type),
                    fmt::format("size_t use`(void) {{ return sizeof({}); }}", type),
                    fmt::format("struct Own` {{ {} inner; char tail; }};\n", type) +
                        asserting(fmt::format("sizeof(struct Own`) <= {}", 16 << below(7))),
                    asserting(fmt::format("sizeof({}) % 16 < 8", type)),
                    asserting(fmt::format("__alignof__({}) <= {}", type, 4 << below(3))),
                    fmt::format("typedef struct {{ char ours; }} {};", name)};
        }
        return {header_for(form), pick(uses)};
    }

    long long some_version() { return rules_.catalog.version_macro("CUDA_VERSION")->value_on(pick(releases_)); }

    Piece version_piece() {
        const bool is_driver = below(2) == 0;
        const std::string test = fmt::format("{} {} {}", is_driver ? "CUDA_VERSION" : "CUDART_VERSION",
                                             pick(Texts{">=", "<"}), some_version());
        Texts uses = {asserting(test),
                      fmt::format("int own`(int);\n#if {}\nint use`(void) {{ return own`(1, 2); }}\n#endif", test),
                      fmt::format("#if {}\nint use`(void) {{ return not_declared`; }}\n#endif", test)};
        if (!is_c()) {
            uses.push_back(fmt::format("const bool holds` = {};\ntemplate <bool> struct Only`;\ntemplate <> struct "
                                       "Only`<true> {{}};\nOnly`<holds`> only`;",
                                       test));
        }
        return {is_driver ? "cuda.h" : "cuda_runtime_api.h", pick(uses)};
    }

    Piece device_piece() {
        const std::string half = pick(Texts{"__hadd(h, h)", "__hmax(h, h)", "__half2int_rn(h)", "__habs(h)",
                                            "__hisnan(h)", "__hadd_rn(h, h)", "hsqrt(h)"});
        const std::string registers = "{.reg .pred p; .reg .b8 b; .reg .b16 h; .reg .b32 r; .reg .b64 l; ";
        const std::string assembly = fmt::format("asm volatile(\"{}{}}}\");", registers, pick(ptx_groups()).example);
        const std::size_t what = below(8);
        if (what < 2) {
            return {
                "cuda_fp16.h",
                pick(Texts{
                    fmt::format("void use`(__half h) {{ (void){}; }}", half),
                    fmt::format(
                        "template <class T> void on_host`(T h) {{ (void){}; }}\nvoid use`(__half h) {{ on_host`(h); }}",
                        half),
                    fmt::format("__global__ void use`(__half h, float* out) {{ *out = {}; }}", half)})};
        }
        return {
            "cuda_runtime.h",
            pick(Texts{
                fmt::format("__global__ void use`() {{ {} }}", assembly),
                fmt::format("template <int N> __device__ void inner`() {{ if (N == 1) {{ {} }} }}\n__global__ void "
                            "use`() {{ inner`<{}>(); }}",
                            assembly, below(2)),
                fmt::format("struct Big` {{ char bytes[{}]; }};\ntemplate <class T> __global__ void take`(T t, char* "
                            "out) {{ *out = t.bytes[threadIdx.x]; }}\n"
                            "void use`() {{ take`<<<1, 1>>>(Big`(), nullptr); }}",
                            pick(std::vector{4088, 4089, 9000})),
                fmt::format("template <class F> __global__ void run`(F f) {{ f(); }}\nvoid use`() {{ run`<<<1, 1>>>([] "
                            "__device__ () {{ {}; }}); }}",
                            pick(Texts{"__syncwarp()", "__nanosleep(1)", "__reduce_add_sync(1u, 1)",
                                       "__threadfence_cluster()"})),
                fmt::format(
                    "__global__ void use`(int* p) {{ *p = {}; }}",
                    pick(Texts{"__any(*p)", "__ballot(*p)", "__shfl(*p, 0)", "__nv_atomic_fetch_add(p, 1, 0, 3)"})),
                "__global__ void use`(double* p) {\n#if __CUDA_ARCH__ == 750\n__reduce_add_sync(1u, 1);\n#endif\n}"})};
    }

    void wrap(Piece& piece) {
        if (below(4) == 0) {
            piece.wraps.push_back(fmt::format("#include <cuda.h>\n#if CUDA_VERSION {} {}\n@#endif\n",
                                              pick(Texts{">=", "<"}), some_version()));
        }
        if (below(6) == 0) {
            piece.wraps.push_back(pick(Texts{"#if __GNUC__ >= 7\n@#endif\n", "#ifndef __clang__\n@#endif\n",
                                             "#ifdef __clang__\n@#endif\n",
                                             "#define OURS` (__GNUC__ * 100)\n#if OURS` < 500\n#else\n@#endif\n"}));
        }
        piece.is_in_header = below(4) == 0;
    }

    std::mt19937 random_;
    const Rules& rules_;
    std::vector<Release> releases_;
    const std::function<bool(const std::string&)>& has_header_;
    Program program_;
};

} // namespace

Program generate(unsigned seed, const Rules& rules, const ReleaseSet& releases,
                 const std::function<bool(const std::string&)>& has_header) {
    return Generator(seed, rules, releases, has_header).run();
}

} // namespace gpucompat::test
