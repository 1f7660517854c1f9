// Prints what kernels read through texture and surface references. After `fix --unsafe` it must print the same.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        const cudaError_t result = (call);                                                                             \
        if (result != cudaSuccess) {                                                                                   \
            printf("%s\n", cudaGetErrorName(result));                                                                  \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)
#define FETCH(name, i) tex1Dfetch(name##_tex, i)

typedef unsigned char Voxel;
typedef texture<float, 2> Image;

texture<int> line_tex, other_tex;
texture<float, 1> ramp(1, cudaFilterModeLinear, cudaAddressModeWrap);
Image image;
static texture<float, cudaTextureType2D, cudaReadModeElementType> pitched;
texture<uchar4, 2, cudaReadModeNormalizedFloat> colours;
texture<uchar4, 1, cudaReadModeNormalizedFloat> shades;
namespace scene {
texture<Voxel, 3, cudaReadModeNormalizedFloat> volume;
}
using scene::volume;
surface<void, cudaSurfaceType2D> canvas;

const int count = 16;
__managed__ float out[4 * count];

__device__ float sample(Image from, float x, float y) { return tex2D(from, x, y); }

__global__ void read_line(float* to, int offset, long long delay) {
    for (const long long start = clock64(); clock64() - start < delay;) {
    }
    to[threadIdx.x] = FETCH(line, threadIdx.x + offset) + 1000 * FETCH(other, 3);
}
__global__ void read_ramp() { out[threadIdx.x] = tex1D(ramp, threadIdx.x * 0.13f - 0.5f); }
__global__ void read_image() { out[threadIdx.x] = sample(image, threadIdx.x * 0.7f - 2, 1.3f); }
__global__ void read_pitched() { out[threadIdx.x] = tex2D(pitched, threadIdx.x * 0.7f - 2, 2.3f); }
__global__ void read_colours() { out[threadIdx.x] = tex2D(colours, threadIdx.x * 0.4f, 1.5f).z; }
__global__ void read_shades() { out[threadIdx.x] = tex1Dfetch(shades, threadIdx.x).x; }
__global__ void read_volume() { out[threadIdx.x] = tex3D(volume, threadIdx.x * 0.11f - 0.3f, 0.4f, 0.9f); }
__global__ void paint() {
    float value;
    surf2Dread(&value, canvas, threadIdx.x * 4, 0);
    surf2Dwrite(value + 2 * surf2Dread<float>(canvas, threadIdx.x * 4, 2), canvas, threadIdx.x * 4, 1);
}

void show(const char* title, int values = count) {
    CHECK(cudaDeviceSynchronize());
    printf("%s:", title);
    for (int i = 0; i < values; ++i) {
        printf(" %.9g", out[i]);
    }
    printf("\n");
}

void set_filter(bool smooth) {
    if (smooth)
        image.filterMode = cudaFilterModeLinear;
    else
        image.filterMode = cudaFilterModePoint;
}

template <class T>
cudaArray_t array_of(const std::vector<T>& values, int width, int height, int depth, unsigned flags = 0) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    cudaArray_t array;
    CHECK(cudaMalloc3DArray(&array, &format, make_cudaExtent(width, height, depth), flags));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr((void*)values.data(), width * sizeof(T), width, height ? height : 1);
    copy.dstArray = array;
    copy.extent = make_cudaExtent(width, height ? height : 1, depth ? depth : 1);
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    return array;
}

int main() {
    std::vector<int> numbers;
    std::vector<float> floats;
    std::vector<Voxel> voxels;
    std::vector<uchar4> pixels;
    for (int i = 0; i < 512; ++i) {
        numbers.push_back(i * 3);
        floats.push_back(i * i % 37);
        voxels.push_back(i * 29);
        pixels.push_back(make_uchar4(i, i * 3, i * 7, 0));
    }
    int* memory;
    float* to;
    size_t offset = 0;
    CHECK(cudaGetSymbolAddress((void**)&to, out));
    CHECK(cudaMalloc(&memory, 512 * sizeof(int)));
    CHECK(cudaMemcpy(memory, numbers.data(), 512 * sizeof(int), cudaMemcpyHostToDevice));
    const cudaChannelFormatDesc ints = cudaCreateChannelDesc<int>();
    CHECK(cudaBindTexture(0, &other_tex, memory, &ints, 64));
    CHECK(cudaBindTexture(0, line_tex, memory));
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    read_line<<<1, count, 0, stream>>>(to, 0, 50000000);
    CHECK(cudaBindTexture(&offset, line_tex, memory + 133, ints, 8 * sizeof(int)));
    read_line<<<1, count, 0, stream>>>(to + count, offset / sizeof(int), 0);
    CHECK(cudaUnbindTexture(line_tex));
    show("linear, rebound while a kernel runs", 2 * count);

    CHECK(cudaBindTextureToArray(ramp, array_of(floats, 8, 0, 0)));
    read_ramp<<<1, count>>>();
    show("1D array, modes from the constructor");

    const cudaArray_t picture = array_of(floats, 8, 8, 0, cudaArraySurfaceLoadStore);
    image.addressMode[0] = image.addressMode[1] = cudaAddressModeBorder;
    CHECK(cudaBindTextureToArray(image, picture, cudaCreateChannelDesc<float>()));
    read_image<<<1, count>>>();
    show("2D array, border");
    set_filter(true);
    read_image<<<1, count>>>();
    show("2D array, filter changed after the bind");
    CHECK(cudaBindSurfaceToArray(canvas, picture));
    paint<<<1, 8>>>();
    read_image<<<1, count>>>();
    show("2D array, written through a surface");

    float* rows;
    size_t pitch;
    CHECK(cudaMallocPitch(&rows, &pitch, 8 * sizeof(float), 8));
    CHECK(cudaMemcpy2D(rows, pitch, floats.data(), 32, 32, 8, cudaMemcpyHostToDevice));
    pitched.filterMode = cudaFilterModeLinear;
    CHECK(cudaBindTexture2D(NULL, pitched, rows, 8, 8, pitch));
    read_pitched<<<1, count>>>();
    show("pitched, clamped");

    colours.filterMode = cudaFilterModeLinear;
    CHECK(cudaBindTextureToArray(colours, array_of(pixels, 8, 8, 0)));
    read_colours<<<1, count>>>();
    show("bytes read as floats");

    const textureReference* by_pointer;
    const cudaChannelFormatDesc bytes = cudaCreateChannelDesc<uchar4>();
    CHECK(cudaGetTextureReference(&by_pointer, &shades));
    CHECK(cudaBindTexture(0, by_pointer, memory, &bytes, 512));
    read_shades<<<1, count>>>();
    CHECK(cudaUnbindTexture(by_pointer));
    show("through a pointer, bytes read as floats");

    volume.normalized = true;
    volume.filterMode = cudaFilterModeLinear;
    volume.addressMode[0] = cudaAddressModeMirror;
    CHECK(cudaBindTextureToArray(volume, array_of(voxels, 8, 8, 8)));
    read_volume<<<1, count>>>();
    show("3D, mirrored");
    volume.addressMode[0] = cudaAddressModeWrap;
    read_volume<<<1, count>>>();
    show("3D, wrapped after the bind");
    return 0;
}
