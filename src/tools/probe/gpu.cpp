#include "tools/probe/gpu.h"

namespace gpucompat::probe {

std::string built_in_ptx() {
    return std::string(kernel_source("affine.ptx"));
}

Gpu::Gpu(const Setup& machine, const Device& target, const Images& images)
    : setup(machine), device(target), api{machine.platform}, driver(start_driver(machine.toolkit)),
      handle(target.index), images_(images) {
    if (setup.platform == Platform::cuda) {
        handle = driver.get(cu::cuDeviceGet, device.index);
        context = driver.get(cu::cuDevicePrimaryCtxRetain, handle);
        driver.call(cu::cuCtxSetCurrent, context);
    } else {
        driver.call(hip::hipSetDevice, handle);
    }
}

Outcome Gpu::run(Outcome (*probe)(Gpu&)) {
    claim_.clear();
    Outcome outcome;
    try {
        outcome = probe(*this);
    } catch (const Stop& stop) {
        outcome = stop.outcome;
    }
    if (outcome.status != Status::fail) {
        synchronize();
        for (; !releases_.empty(); releases_.pop_back()) {
            releases_.back()();
        }
    } else if (!claim_.empty()) {
        outcome.message = "the device claims " + claim_ + ", but " + outcome.message;
    }
    return outcome;
}

Handle Gpu::own(Handle made, Entry<int(Handle)> release) {
    defer([this, made, release] { driver.call(release, made); });
    return made;
}

void Gpu::require_attribute(int id, const std::string& feature) {
    if (attribute(id) == 0) {
        throw Stop({Status::unsupported, "the device does not offer " + feature + " with this driver"});
    }
    claim_ = feature;
}

const std::string& Gpu::image(const Compilation& compilation) const {
    if (!images_.contains(compilation)) {
        throw Stop({Status::skipped, "no compiler makes code for " + device.architecture});
    }
    const Message& compiled = images_.at(compilation);
    if (compiled.outcome.status != Status::pass) {
        throw Stop(compiled.outcome);
    }
    return compiled.data.get_ref<const std::string&>();
}

Handle Gpu::load_module(const std::string& image) const {
    if (setup.platform == Platform::rocm) {
        return driver.get(hip::hipModuleLoadData, image.c_str());
    }
    char log[1024] = {};
    int options[] = {cu::CU_JIT_ERROR_LOG_BUFFER, cu::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::uintptr_t values[] = {reinterpret_cast<std::uintptr_t>(log), sizeof log - 1};
    Handle module = nullptr;
    const int code = driver.invoke(cu::cuModuleLoadDataEx, &module, image.c_str(), 2, options, values);
    if (code != 0) {
        Outcome outcome = driver.failure(cu::cuModuleLoadDataEx.name, code);
        const std::string reason = log;
        outcome.message += reason.empty() ? "" : ": " + reason.substr(0, reason.find('\n'));
        throw Stop(outcome);
    }
    return module;
}

Handle Gpu::load(const std::string& image, const std::string& name) {
    return driver.get(api.get_function, own(load_module(image), api.unload_module), name.c_str());
}

Handle Gpu::affine() {
    Outcome reason;
    try {
        return load(setup.compilation(device, "affine"));
    } catch (const Stop& stop) {
        reason = stop.outcome;
    }
    try {
        if (setup.platform == Platform::cuda) {
            return load(built_in_ptx(), "affine");
        }
    } catch (const Stop& stop) {
        reason = stop.outcome;
    }
    throw Stop({Status::skipped, "no kernel could be loaded: " + reason.message, reason.error, reason.advice});
}

Handle Gpu::kernel(const std::string& name) {
    // If not even the plainest kernel compiles, the fault is the toolkit's and says nothing about this one.
    try {
        image(setup.compilation(device, "affine"));
    } catch (const Stop& stop) {
        throw Stop({Status::skipped, stop.outcome.message, stop.outcome.error, stop.outcome.advice});
    }
    return load(setup.compilation(device, name));
}

Handle Gpu::stream() {
    return own(driver.get(api.create_stream, 0), api.destroy_stream);
}

Handle Gpu::buffer() {
    Handle data = own(driver.get(api.allocate, sizeof(Values)), api.free);
    seed(data);
    return data;
}

void Gpu::seed(Handle data) const {
    const Values values = seeds();
    driver.call(api.copy_to_device, data, values.data(), sizeof values);
    synchronize();
}

void Gpu::synchronize() const {
    driver.call(api.synchronize);
}

void Gpu::expect(Handle data, const Values& expected) const {
    synchronize();
    Values actual = {};
    driver.call(api.copy_to_host, actual.data(), data, sizeof actual);
    expect_values(actual, expected);
}

void Gpu::launch(Handle function, Handle data, unsigned factor, Handle stream, unsigned blocks) const {
    void* arguments[] = {static_cast<void*>(&data), &factor};
    driver.call(api.launch_kernel, function, blocks, 1, 1, value_count / blocks, 1, 1, 0, stream, arguments, nullptr);
}

void Gpu::prove(Handle affine_kernel) {
    Handle data = buffer();
    launch(affine_kernel, data, 3);
    expect(data, after_affine({3}));
}

} // namespace gpucompat::probe
