// Texture and surface references, which CUDA 12 removed, on top of texture and surface objects.
//
// A reference is a __constant__ variable that holds the object, so kernels read it by name as before. Kernels that
// are still running read the same variable, so binding and unbinding wait for the device.
#ifndef COMPAT_TEXTURE_CUH
#define COMPAT_TEXTURE_CUH

#include <cuda_runtime.h>

#include <climits>
#include <map>
#include <mutex>
#include <type_traits>

// A pointer to one is the address of the variable, which only the runtime can follow.
struct compat_textureReference {
    cudaTextureObject_t object;
    cudaTextureReadMode compat_read_mode;
};

template <class T, int type = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct compat_texture : compat_textureReference {
    __host__ __device__ constexpr compat_texture() : compat_textureReference{0, mode} {}
};

template <class T, int type = 1>
struct compat_surface {
    cudaSurfaceObject_t object;
    __device__ operator cudaSurfaceObject_t() const { return object; }
};

// Reading

#ifdef __CUDACC__
template <class T, class = void>
struct compat_floats {
    typedef float type;
};

template <class T>
struct compat_floats<T, decltype((void)sizeof(T::x))> {
    static const size_t channels = sizeof(T) / sizeof(T::x);
    typedef typename std::conditional<channels == 4, float4,
                                      typename std::conditional<channels == 2, float2, float1>::type>::type type;
};

template <class T, cudaTextureReadMode mode>
using compat_texel = typename std::conditional<mode == cudaReadModeElementType, T, typename compat_floats<T>::type>::type;

#define COMPAT_FETCH(fetch)                                                                                     \
    template <class T, int type, cudaTextureReadMode mode, class... At>                                         \
    static __device__ __forceinline__ compat_texel<T, mode> fetch(compat_texture<T, type, mode> tex, At... at)  \
    {                                                                                                           \
        return fetch<compat_texel<T, mode> >(tex.object, at...);                                                \
    }
#define COMPAT_FETCHES(fetch) COMPAT_FETCH(fetch) COMPAT_FETCH(fetch##Lod) COMPAT_FETCH(fetch##Grad)
COMPAT_FETCH(tex1Dfetch)
COMPAT_FETCHES(tex1D)
COMPAT_FETCHES(tex2D)
COMPAT_FETCHES(tex3D)
COMPAT_FETCHES(tex1DLayered)
COMPAT_FETCHES(tex2DLayered)
COMPAT_FETCHES(texCubemap)
COMPAT_FETCHES(texCubemapLayered)
#undef COMPAT_FETCHES
#undef COMPAT_FETCH
#endif

// Filter and address modes

struct compat_texture_modes : cudaTextureDesc {
    int normalized;
    cudaChannelFormatDesc channelDesc;
};

inline compat_texture_modes &compat_stored_modes(const void *tex, cudaTextureReadMode mode, int normalized = 0,
                                                 cudaTextureFilterMode filter = cudaFilterModePoint,
                                                 cudaTextureAddressMode address = cudaAddressModeClamp)
{
    compat_texture_modes initial = compat_texture_modes();
    initial.normalized = normalized;
    initial.filterMode = filter;
    initial.addressMode[0] = initial.addressMode[1] = initial.addressMode[2] = address;
    initial.readMode = mode;
    static std::mutex lock;
    static std::map<const void *, compat_texture_modes> all;
    const std::lock_guard<std::mutex> held(lock);
    return all.insert(std::make_pair(tex, initial)).first->second;
}

// They take effect at the next bind or compat_update. The arguments are those of the reference's constructor.
template <class T, int type, cudaTextureReadMode mode>
compat_texture_modes &compat_modes(const compat_texture<T, type, mode> &tex, int normalized = 0,
                                   cudaTextureFilterMode filter = cudaFilterModePoint,
                                   cudaTextureAddressMode address = cudaAddressModeClamp,
                                   cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
{
    compat_texture_modes &modes = compat_stored_modes(&tex, mode, normalized, filter, address);
    if (modes.channelDesc.x == 0) modes.channelDesc = format;
    return modes;
}

// Binding

// Puts `object` into the reference on the current device, and destroys the one that it held.
inline cudaError_t compat_replace(const void *reference, unsigned long long object,
                                  cudaError_t(CUDARTAPI *destroy)(unsigned long long))
{
    unsigned long long old = 0;
    cudaError_t status = cudaDeviceSynchronize();
    if (status == cudaSuccess) status = cudaMemcpyFromSymbol(&old, reference, sizeof old);
    if (status == cudaSuccess) status = cudaMemcpyToSymbol(reference, &object, sizeof object);
    if (status == cudaSuccess) status = cudaDeviceSynchronize();
    return status == cudaSuccess && old != 0 ? destroy(old) : status;
}

inline cudaError_t compat_bind(const void *tex, const compat_texture_modes &modes, const cudaResourceDesc &resource)
{
    cudaTextureDesc sampling = modes;
    if (resource.resType == cudaResourceTypeLinear) {
        sampling.filterMode = cudaFilterModePoint;
    } else {
        sampling.normalizedCoords = modes.normalized;
    }
    cudaTextureObject_t object = 0;
    const cudaError_t status = cudaCreateTextureObject(&object, &resource, &sampling, NULL);
    return status == cudaSuccess ? compat_replace(tex, object, cudaDestroyTextureObject) : status;
}

template <class T, int type, cudaTextureReadMode mode>
cudaError_t compat_bind(const compat_texture<T, type, mode> &tex, const cudaResourceDesc &resource)
{
    return compat_bind(&tex, compat_modes(tex), resource);
}

inline cudaError_t compat_bind(const compat_textureReference *tex, const cudaResourceDesc &resource)
{
    compat_textureReference held;
    const cudaError_t status = cudaMemcpyFromSymbol(&held, (const void *)tex, sizeof held);
    return status == cudaSuccess ? compat_bind(tex, compat_stored_modes(tex, held.compat_read_mode), resource) : status;
}

inline cudaError_t compat_cudaGetTextureReference(const compat_textureReference **tex, const void *symbol)
{
    size_t bytes = 0;
    *tex = (const compat_textureReference *)symbol;
    return cudaGetSymbolSize(&bytes, symbol);
}

// Applies changed modes to a texture that is bound.
template <class Texture>
cudaError_t compat_update(const Texture &tex)
{
    cudaTextureObject_t object = 0;
    cudaResourceDesc resource;
    cudaError_t status = cudaMemcpyFromSymbol(&object, (const void *)&tex, sizeof object);
    if (status != cudaSuccess || object == 0) return status;
    status = cudaGetTextureObjectResourceDesc(&resource, object);
    return status == cudaSuccess ? compat_bind(tex, resource) : status;
}

inline size_t compat_device_attribute(cudaDeviceAttr attribute)
{
    int device = 0, value = 1;
    if (cudaGetDevice(&device) == cudaSuccess) cudaDeviceGetAttribute(&value, attribute, device);
    return (size_t)value;
}

// A caller that asks for the offset may pass memory that is not aligned, and adds the offset to its fetches.
inline size_t compat_misalignment(size_t *offset, const void *memory)
{
    return offset ? *offset = (size_t)memory % compat_device_attribute(cudaDevAttrTextureAlignment) : 0;
}

// A channel format, given by reference or by pointer.
struct compat_format : cudaChannelFormatDesc {
    compat_format(const cudaChannelFormatDesc &format) : cudaChannelFormatDesc(format) {}
    template <class Format>
    compat_format(Format *format) : cudaChannelFormatDesc(*format) {}
    size_t bytes() const { return (size_t)(x + y + z + w) / CHAR_BIT; }
};

template <class Texture>
cudaError_t compat_cudaBindTexture(size_t *offset, const Texture &tex, const void *memory, compat_format format,
                                   size_t bytes = UINT_MAX)
{
    const size_t skipped = compat_misalignment(offset, memory);
    const size_t most = compat_device_attribute(cudaDevAttrMaxTexture1DLinearWidth) * format.bytes();
    cudaResourceDesc resource = cudaResourceDesc();
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = (char *)memory - skipped;
    resource.res.linear.desc = format;
    resource.res.linear.sizeInBytes = bytes == UINT_MAX ? most : bytes + skipped;
    return compat_bind(tex, resource);
}

template <class Texture>
cudaError_t compat_cudaBindTexture(size_t *offset, const Texture &tex, const void *memory, size_t bytes = UINT_MAX)
{
    return compat_cudaBindTexture(offset, tex, memory, compat_modes(tex).channelDesc, bytes);
}

template <class Texture>
cudaError_t compat_cudaBindTexture2D(size_t *offset, const Texture &tex, const void *memory, compat_format format,
                                     size_t width, size_t height, size_t pitch)
{
    const size_t skipped = compat_misalignment(offset, memory);
    cudaResourceDesc resource = cudaResourceDesc();
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D.devPtr = (char *)memory - skipped;
    resource.res.pitch2D.desc = format;
    resource.res.pitch2D.width = width + (skipped ? skipped / format.bytes() : 0);
    resource.res.pitch2D.height = height;
    resource.res.pitch2D.pitchInBytes = pitch;
    return compat_bind(tex, resource);
}

template <class Texture>
cudaError_t compat_cudaBindTexture2D(size_t *offset, const Texture &tex, const void *memory, size_t width,
                                     size_t height, size_t pitch)
{
    return compat_cudaBindTexture2D(offset, tex, memory, compat_modes(tex).channelDesc, width, height, pitch);
}

// An array has a format of its own, so one that is passed is not needed.
template <class Texture, class... Format>
cudaError_t compat_cudaBindTextureToArray(const Texture &tex, cudaArray_const_t array, const Format &...)
{
    cudaResourceDesc resource = cudaResourceDesc();
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = (cudaArray_t)array;
    return compat_bind(tex, resource);
}

template <class Texture, class... Format>
cudaError_t compat_cudaBindTextureToMipmappedArray(const Texture &tex, cudaMipmappedArray_const_t array,
                                                   const Format &...)
{
    cudaResourceDesc resource = cudaResourceDesc();
    resource.resType = cudaResourceTypeMipmappedArray;
    resource.res.mipmap.mipmap = (cudaMipmappedArray_t)array;
    return compat_bind(tex, resource);
}

template <class T, int type, cudaTextureReadMode mode>
cudaError_t compat_cudaUnbindTexture(const compat_texture<T, type, mode> &tex)
{
    return compat_replace(&tex, 0, cudaDestroyTextureObject);
}

inline cudaError_t compat_cudaUnbindTexture(const compat_textureReference *tex)
{
    return compat_replace(tex, 0, cudaDestroyTextureObject);
}

template <class T, int type, class... Format>
cudaError_t compat_cudaBindSurfaceToArray(const compat_surface<T, type> &surf, cudaArray_const_t array,
                                          const Format &...)
{
    cudaResourceDesc resource = cudaResourceDesc();
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = (cudaArray_t)array;
    cudaSurfaceObject_t object = 0;
    const cudaError_t status = cudaCreateSurfaceObject(&object, &resource);
    return status == cudaSuccess ? compat_replace(&surf, object, cudaDestroySurfaceObject) : status;
}

#endif
