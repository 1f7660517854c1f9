// Graphs. The affine kernel does not commute with itself, so a wrong order or a stale factor changes the result.
#include "base/syntax/text.h"
#include "tools/probe/catalog.h"
#include "tools/probe/gpu.h"

namespace gpucompat::probe {
namespace {

/// The arguments of one affine node, which must not move while the driver may read them.
struct AffineNode {
    AffineNode(Handle kernel, Handle buffer, unsigned by) : data(buffer), factor(by) {
        parameters.base = {kernel, {}, {value_count}, 0, arguments, nullptr};
    }
    AffineNode(const AffineNode&) = delete;
    AffineNode& operator=(const AffineNode&) = delete;

    Handle data;
    unsigned factor;
    void* arguments[2] = {static_cast<void*>(&data), &factor};
    cu::KernelNodeV2 parameters;
};

Handle empty_graph(Gpu& gpu) {
    return gpu.own(gpu.driver.get(cu::cuGraphCreate, 0), gpu.api.destroy_graph);
}

Handle add_node(const Gpu& gpu, Handle graph, const cu::KernelNode& parameters, Handle after = nullptr) {
    return gpu.driver.get(cu::cuGraphAddKernelNode, graph, &after, after != nullptr ? 1 : 0, &parameters);
}

Handle capture(Gpu& gpu, Handle kernel, Handle data, std::initializer_list<unsigned> factors) {
    Handle stream = gpu.stream();
    gpu.driver.call(gpu.api.begin_capture, stream, cu::CU_STREAM_CAPTURE_MODE_GLOBAL);
    for (const unsigned factor : factors) {
        gpu.launch(kernel, data, factor, stream);
    }
    Handle graph = nullptr;
    gpu.driver.call(gpu.api.end_capture, stream, &graph);
    return gpu.own(graph, gpu.api.destroy_graph);
}

Handle instantiate(Gpu& gpu, Handle graph) {
    return gpu.own(gpu.driver.get(gpu.api.instantiate_graph, graph, nullptr, nullptr, 0), gpu.api.destroy_instance);
}

/// Runs `instance` once on fresh seeds.
void expect_run(Gpu& gpu, Handle instance, Handle data, std::initializer_list<unsigned> factors) {
    gpu.seed(data);
    gpu.driver.call(gpu.api.launch_graph, instance, gpu.stream());
    gpu.expect(data, after_affine(factors));
}

template <class Signature>
bool offers(const Gpu& gpu, const Entry<Signature>& entry) {
    return gpu.setup.driver.version >= entry.since;
}

Outcome built(Gpu& gpu) {
    Handle kernel = gpu.affine();
    Handle data = gpu.buffer();
    Handle graph = empty_graph(gpu);
    Handle first = add_node(gpu, graph, AffineNode(kernel, data, 3).parameters.base);
    add_node(gpu, graph, AffineNode(kernel, data, 5).parameters.base, first);
    Handle instance = instantiate(gpu, graph);
    expect_run(gpu, instance, data, {3, 5});
    expect_run(gpu, instance, data, {3, 5});
    return {Status::pass, "a graph of two dependent kernels ran twice"};
}

Outcome captured(Gpu& gpu) {
    Handle kernel = gpu.affine();
    Handle data = gpu.buffer();
    Handle graph = capture(gpu, kernel, data, {3, 5});
    // Capturing must record the launches and not run them.
    gpu.expect(data, seeds());
    expect_run(gpu, instantiate(gpu, graph), data, {3, 5});
    return {Status::pass, "two launches were captured from a stream and replayed"};
}

Outcome instantiated(Gpu& gpu) {
    Handle kernel = gpu.affine();
    Handle data = gpu.buffer();
    Handle graph = empty_graph(gpu);
    add_node(gpu, graph, AffineNode(kernel, data, 3).parameters.base);
    Words forms;
    const auto expect_form = [&](const std::string& form, Handle instance) {
        expect_run(gpu, gpu.own(instance, gpu.api.destroy_instance), data, {3});
        forms.push_back(form);
    };
    const bool has_v2 = offers(gpu, cu::cuGraphInstantiate_v2);
    expect_form("5 arguments", gpu.driver.get(has_v2 ? cu::cuGraphInstantiate_v2 : cu::cuGraphInstantiate, graph,
                                              nullptr, nullptr, 0));
    if (offers(gpu, cu::cuGraphInstantiateWithFlags)) {
        expect_form("WithFlags", gpu.driver.get(cu::cuGraphInstantiateWithFlags, graph, 0));
    }
    if (offers(gpu, cu::cuGraphInstantiateWithParams)) {
        cu::InstantiateParameters parameters;
        expect_form("WithParams", gpu.driver.get(cu::cuGraphInstantiateWithParams, graph, &parameters));
    }
    return {Status::pass, "a graph ran from each form: " + join(forms, ", ")};
}

Outcome parameters_set(Gpu& gpu) {
    Handle kernel = gpu.affine();
    Handle data = gpu.buffer();
    Handle graph = empty_graph(gpu);
    Handle node = add_node(gpu, graph, AffineNode(kernel, data, 3).parameters.base);
    Handle instance = instantiate(gpu, graph);
    expect_run(gpu, instance, data, {3});

    const AffineNode second(kernel, data, 5);
    gpu.driver.call(cu::cuGraphExecKernelNodeSetParams, instance, node, &second.parameters.base);
    expect_run(gpu, instance, data, {5});
    if (offers(gpu, cu::cuGraphExecKernelNodeSetParams_v2)) {
        const AffineNode third(kernel, data, 7);
        gpu.driver.call(cu::cuGraphExecKernelNodeSetParams_v2, instance, node, &third.parameters);
        expect_run(gpu, instance, data, {7});
    }
    return {Status::pass, "an instantiated graph ran with a kernel's new arguments"};
}

Outcome updated(Gpu& gpu) {
    Handle kernel = gpu.affine();
    Handle data = gpu.buffer();
    Handle instance = instantiate(gpu, capture(gpu, kernel, data, {3, 5}));
    expect_run(gpu, instance, data, {3, 5});

    Handle failed_node = nullptr;
    int result = 0;
    gpu.driver.call(gpu.api.update_instance, instance, capture(gpu, kernel, data, {7, 9}), &failed_node, &result);
    expect_run(gpu, instance, data, {7, 9});
    if (gpu.setup.platform == Platform::cuda && offers(gpu, cu::cuGraphExecUpdate_v2)) {
        cu::UpdateResult details;
        gpu.driver.call(cu::cuGraphExecUpdate_v2, instance, capture(gpu, kernel, data, {11, 13}), &details);
        expect_run(gpu, instance, data, {11, 13});
    }
    return {Status::pass, "an instantiated graph ran as the graph that it was updated from"};
}

Outcome conditional(Gpu& gpu) {
    Handle condition = gpu.kernel("loop_condition");
    Handle kernel = gpu.affine();
    Handle data = gpu.buffer();
    Handle graph = empty_graph(gpu);
    cu::ConditionalNode loop = {.context = gpu.context};
    // No attribute tells of conditional nodes, so the driver's refusal is the only word on them.
    const int code = gpu.driver.invoke(cu::cuGraphConditionalHandleCreate, &loop.handle, graph, gpu.context, 1,
                                       cu::CU_GRAPH_COND_ASSIGN_DEFAULT);
    if (code == cu::CUDA_ERROR_NOT_SUPPORTED) {
        return {Status::unsupported, "the driver offers no conditional nodes on this device",
                "CUDA_ERROR_NOT_SUPPORTED"};
    }
    gpu.driver.check(cu::cuGraphConditionalHandleCreate.name, code);
    Handle node = nullptr;
    gpu.driver.call(cu::cuGraphAddNode, &node, graph, nullptr, 0, &loop);

    unsigned rounds = 3;
    void* arguments[] = {&loop.handle, &rounds};
    Handle work = add_node(gpu, loop.bodies[0], AffineNode(kernel, data, 3).parameters.base);
    add_node(gpu, loop.bodies[0], {condition, {}, {}, 0, arguments, nullptr}, work);
    Handle instance = gpu.own(gpu.driver.get(cu::cuGraphInstantiateWithFlags, graph, 0), gpu.api.destroy_instance);
    expect_run(gpu, instance, data, {3, 3, 3});
    return {Status::pass, "a WHILE node ran the three rounds that a kernel asked for"};
}

} // namespace

std::vector<Probe> graph_probes() {
    const std::string graphs = "A graph of dependent kernels runs";
    const Version cuda_12_3 = cu::cuGraphConditionalHandleCreate.since;
    return {
        {"graphs", Platform::cuda, graphs, built},
        // HIP's kernel nodes are documented to take host functions only, which a loaded module does not have.
        {"graphs", Platform::rocm, graphs, captured},
        {"graph-capture", Platform::cuda, "Stream capture records launches and replays them", captured},
        {"graph-instantiate", Platform::cuda, "Each form of cuGraphInstantiate that the driver has", instantiated},
        {"graph-set-params", Platform::cuda, "cuGraphExecKernelNodeSetParams takes effect", parameters_set},
        {"graph-update", std::nullopt, "Updating an instantiated graph takes effect", updated},
        {"graph-conditional", Platform::cuda, "A WHILE node loops as a kernel decides", conditional, Code::toolkit,
         Needs{.driver = cuda_12_3, .toolkit = cuda_12_3}, When::unless_quick, "loop_condition"},
    };
}

} // namespace gpucompat::probe
