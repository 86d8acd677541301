// Faults that projects have shipped, each before and after its fix. The code is our own.
// flags: -gencode=arch=compute_75,code=sm_75

// github.com/spiritbuun/buun-llama-cpp/issues/125: a new kernel waits for asynchronous copies on every target.
template <int pending> __device__ void waitBefore() {
  asm volatile("cp.async.wait_group %0;\n" ::"n"(pending)); // expect: arch-feature
}
template <int pending> __device__ void waitAfter() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;\n" ::"n"(pending));
#endif
}
__global__ void decode() {
  waitBefore<0>();
  waitAfter<0>();
}

// github.com/ModelCloud/GPTQModel/issues/1620: a kernel for Ampere is built for older GPUs too.
__device__ inline void fetchBefore(unsigned to, const void* from) {
  asm volatile("{\n  cp.async.cg.shared.global [%0], [%1], 16;\n}\n" ::"r"(to), "l"(from)); // expect: arch-feature
}
__global__ void gemmBefore(const void* from) { fetchBefore(0, from); }
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
__global__ void gemmAfter(const void* from) {}
#else
__device__ inline void fetchAfter(unsigned to, const void* from) {
  asm volatile("{\n  cp.async.cg.shared.global [%0], [%1], 16;\n}\n" ::"r"(to), "l"(from));
}
__global__ void gemmAfter(const void* from) { fetchAfter(0, from); }
#endif

// github.com/makepad/makepad/pull/1192: Turing has no m16n8k16.
#define MULTIPLY(d, a) \
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%0}, {%1,%1,%1,%1}, {%1,%1}, {%0,%0};" : "+r"(d) : "r"(a))
__global__ void attendBefore(unsigned* values) {
  MULTIPLY(values[0], values[1]); // expect: arch-feature
}
__global__ void attendAfter(unsigned* values) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  MULTIPLY(values[0], values[1]);
#endif
}
