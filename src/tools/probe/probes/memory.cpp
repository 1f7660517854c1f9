// The kinds of memory. Each is proved by a kernel that reads and writes it.
#include "base/syntax/text.h"
#include "tools/probe/catalog.h"
#include "tools/probe/gpu.h"

#include <unistd.h>

namespace gpucompat::probe {
namespace {

/// Seeds `data`, and checks that a kernel changes it rightly.
void prove_memory(Gpu& gpu, Handle data) {
    gpu.seed(data);
    gpu.launch(gpu.affine(), data, 3);
    gpu.expect(data, after_affine({3}));
}

/// The same for memory that the host reads and writes in place.
void prove_shared_memory(Gpu& gpu, void* on_host, Handle on_device) {
    Handle kernel = gpu.affine();
    Values& values = *static_cast<Values*>(on_host);
    values = seeds();
    gpu.launch(kernel, on_device, 3);
    gpu.synchronize();
    expect_values(values, after_affine({3}));
}

void* pinned_buffer(Gpu& gpu) {
    return gpu.own(gpu.driver.get(gpu.api.allocate_pinned, sizeof(Values), cu::CU_MEMHOSTALLOC_DEVICEMAP),
                   gpu.api.free_pinned);
}

void expect_attribute(const std::string& what, int actual, int expected) {
    if (actual != expected) {
        throw Stop(
            {Status::fail,
             "the " + what + " is given as " + std::to_string(actual) + " instead of " + std::to_string(expected), "",
             "Do not choose a copy's direction by pointer attributes on this driver."});
    }
}

Outcome cuda_pointer_attributes(Gpu& gpu) {
    const auto query = [&gpu](int attribute, Handle pointer) {
        int value = -1;
        gpu.driver.call(cu::cuPointerGetAttribute, &value, attribute, pointer);
        return value;
    };
    Handle data = gpu.buffer();
    expect_attribute("type of device memory", query(cu::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, data),
                     cu::CU_MEMORYTYPE_DEVICE);
    expect_attribute("device of device memory", query(cu::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, data), gpu.device.index);
    expect_attribute("type of pinned memory", query(cu::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pinned_buffer(gpu)),
                     cu::CU_MEMORYTYPE_HOST);
    Handle reported = nullptr;
    gpu.driver.call(cu::cuPointerGetAttribute, static_cast<void*>(&reported), cu::CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                    data);
    gpu.launch(gpu.affine(), reported, 3);
    gpu.expect(data, after_affine({3}));
    return {Status::pass, "device and pinned memory are told apart"};
}

Outcome hip_pointer_attributes(Gpu& gpu) {
    const Version runtime = gpu.setup.driver.version;
    Handle data = gpu.buffer();
    const hip::PointerAttributes on_device = gpu.driver.get(hip::hipPointerGetAttributes, data);
    const hip::PointerAttributes pinned = gpu.driver.get(hip::hipPointerGetAttributes, pinned_buffer(gpu));
    expect_attribute("type of device memory", on_device.type, hip::device_memory_type(runtime));
    expect_attribute("device of device memory", on_device.device, gpu.device.index);
    expect_attribute("type of pinned memory", pinned.type, hip::host_memory_type(runtime));
    gpu.launch(gpu.affine(), on_device.device_pointer, 3);
    gpu.expect(data, after_affine({3}));

    hip::PointerAttributes plain;
    const int code = gpu.driver.invoke(hip::hipPointerGetAttributes, &plain, &runtime);
    return {Status::pass, std::string("device and pinned memory are told apart; plain host memory gives ") +
                              (code == 0 ? "success" : "an error")};
}

Outcome pinned_memory(Gpu& gpu) {
    gpu.require_attribute(
        gpu.api.pick(cu::CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, hip::hipDeviceAttributeCanMapHostMemory),
        "mapped host memory");
    void* on_host = pinned_buffer(gpu);
    prove_shared_memory(gpu, on_host, gpu.driver.get(gpu.api.map_pinned, on_host, 0));
    return {Status::pass, "a kernel read and wrote pinned host memory"};
}

Outcome managed_memory(Gpu& gpu) {
    gpu.require_attribute(gpu.api.pick(cu::CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, hip::hipDeviceAttributeManagedMemory),
                          "managed memory");
    Handle data =
        gpu.own(gpu.driver.get(gpu.api.allocate_managed, sizeof(Values), cu::CU_MEM_ATTACH_GLOBAL), gpu.api.free);
    // The first page that migrates to the GPU makes the driver set 128 MiB aside, twice what a run may use.
    if (gpu.setup.platform == Platform::cuda && gpu.attribute(cu::CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0) {
        gpu.driver.call(cu::cuMemAdvise, data, sizeof(Values), cu::CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
                        cu::CU_DEVICE_CPU);
    }
    prove_shared_memory(gpu, data, data);
    return {Status::pass, "the host and a kernel shared 1 KiB of managed memory"};
}

Outcome memory_pools(Gpu& gpu) {
    gpu.require_attribute(
        gpu.api.pick(cu::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, hip::hipDeviceAttributeMemoryPoolsSupported),
        "memory pools");
    Handle kernel = gpu.affine();
    Handle stream = gpu.stream();
    Handle data = gpu.driver.get(gpu.api.allocate_async, sizeof(Values), stream);
    gpu.synchronize();
    gpu.seed(data);
    gpu.launch(kernel, data, 3, stream);
    gpu.expect(data, after_affine({3}));
    gpu.driver.call(gpu.api.free_async, data, stream);
    return {Status::pass, "a kernel used a stream-ordered allocation"};
}

Outcome virtual_memory(Gpu& gpu) {
    gpu.require_attribute(cu::CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, "virtual memory management");
    const cu::Allocation allocation = {.device = gpu.handle};
    const cu::Access access = {.device = gpu.handle};
    const std::size_t size =
        gpu.driver.get(cu::cuMemGetAllocationGranularity, &allocation, cu::CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    Handle physical = gpu.own(gpu.driver.get(cu::cuMemCreate, size, &allocation, 0), cu::cuMemRelease);

    const auto map = [&] {
        Handle address = gpu.driver.get(cu::cuMemAddressReserve, size, 0, nullptr, 0);
        gpu.defer([&gpu, address, size] { gpu.driver.call(cu::cuMemAddressFree, address, size); });
        gpu.driver.call(cu::cuMemMap, address, size, 0, physical, 0);
        gpu.defer([&gpu, address, size] { gpu.driver.call(cu::cuMemUnmap, address, size); });
        gpu.driver.call(cu::cuMemSetAccess, address, size, &access, 1);
        return address;
    };
    prove_memory(gpu, map());
    gpu.expect(map(), after_affine({3}));
    return {Status::pass, "what a kernel wrote through one mapping was read through another"};
}

Outcome dma_buf(Gpu& gpu) {
    gpu.require_attribute(cu::CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, "dma-buf export");
    // The range must be aligned to host pages, and an allocation of this size is.
    constexpr std::size_t size = std::size_t{2} << 20;
    Handle data = gpu.own(gpu.driver.get(cu::cuMemAlloc_v2, size), cu::cuMemFree_v2);
    int descriptor = -1;
    gpu.driver.call(cu::cuMemGetHandleForAddressRange, &descriptor, data, size, cu::CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD,
                    0);
    gpu.defer([descriptor] { close(descriptor); });
    // Seeking to its end is how Linux tells the size of a dma-buf.
    if (lseek(descriptor, 0, SEEK_END) != static_cast<off_t>(size)) {
        return {Status::fail, "the exported descriptor is not a dma-buf of the range's size"};
    }
    prove_memory(gpu, data);
    return {Status::pass, "2 MiB were exported, and a kernel still used them"};
}

void prove_peer(Gpu& gpu, Handle kernel, int peer) {
    Handle context = gpu.driver.get(cu::cuDevicePrimaryCtxRetain, peer);
    gpu.driver.call(cu::cuCtxSetCurrent, context);
    Handle data = gpu.driver.get(cu::cuMemAlloc_v2, sizeof(Values));
    gpu.seed(data);

    gpu.driver.call(cu::cuCtxSetCurrent, gpu.context);
    gpu.driver.call(cu::cuCtxEnablePeerAccess, context, 0);
    gpu.launch(kernel, data, 3);
    gpu.synchronize();
    gpu.driver.call(cu::cuCtxDisablePeerAccess, context);

    // The owner reads the result: a write that an IOMMU drops would look right from the writer's cache.
    gpu.driver.call(cu::cuCtxSetCurrent, context);
    gpu.expect(data, after_affine({3}));
    gpu.driver.call(cu::cuMemFree_v2, data);
    gpu.driver.call(cu::cuCtxSetCurrent, gpu.context);
    gpu.driver.call(cu::cuDevicePrimaryCtxRelease, peer);
}

Outcome peer_access(Gpu& gpu) {
    if (gpu.setup.driver.devices.size() < 2) {
        return {Status::unsupported, "only one device is visible"};
    }
    Handle kernel = gpu.affine();
    Words peers;
    for (const Device& other : gpu.setup.driver.devices) {
        const int peer = gpu.driver.get(cu::cuDeviceGet, other.index);
        if (other.index == gpu.device.index || gpu.driver.get(cu::cuDeviceCanAccessPeer, gpu.handle, peer) == 0) {
            continue;
        }
        peers.push_back(std::to_string(other.index));
        try {
            prove_peer(gpu, kernel, peer);
        } catch (Stop& stop) {
            stop.outcome.message = "the device claims access to device " + peers.back() + ", but " + stop.what();
            if (stop.outcome.error.empty()) {
                stop.outcome.advice =
                    "An IOMMU or PCIe ACS can break peer access. Check both in the firmware settings.";
            }
            throw;
        }
    }
    if (peers.empty()) {
        return {Status::unsupported, "the driver offers no access from this device to another"};
    }
    return {Status::pass, "a kernel read and wrote the memory of device " + join(peers, ", ")};
}

} // namespace

std::vector<Probe> memory_probes() {
    const std::string pointers = "Pointer queries tell device memory from pinned memory";
    const std::string pools = "Stream-ordered allocation";
    // An older driver answers a question about a later attribute with an error.
    const auto from = [](Version driver) { return Needs{.driver = driver}; };
    return {
        {"pointer-attributes", Platform::cuda, pointers, cuda_pointer_attributes},
        {"pointer-attributes", Platform::rocm, pointers, hip_pointer_attributes},
        {"pinned-memory", std::nullopt, "A kernel uses pinned host memory in place", pinned_memory},
        {"managed-memory", std::nullopt, "The host and a kernel share managed memory", managed_memory},
        {"memory-pools", Platform::cuda, pools, memory_pools, Code::any, from(cu::cuMemAllocAsync.since)},
        {"memory-pools", Platform::rocm, pools, memory_pools, Code::any, from(hip::hipMallocAsync.since)},
        {"virtual-memory", Platform::cuda, "One allocation mapped at two reserved addresses", virtual_memory, Code::any,
         from(cu::cuMemCreate.since)},
        {"dma-buf", Platform::cuda, "Device memory is exported as a dma-buf", dma_buf, Code::any,
         from(cu::cuMemGetHandleForAddressRange.since)},
        {"peer-access", Platform::cuda, "A kernel uses the memory of each peer device", peer_access},
    };
}

} // namespace gpucompat::probe
