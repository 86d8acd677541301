// flags: -gencode=arch=compute_75,code=sm_75
#define AMPERE 800
#if __CUDA_ARCH__ >= AMPERE
#define HAS_ASYNC_COPY
#define COMMIT() asm volatile("cp.async.commit_group;")
#else
#define COMMIT()
#endif

__global__ void unguarded(unsigned* values) {
  values[0] = __reduce_add_sync(0xffffffff, values[1]);       // expect: arch-feature
  asm volatile("{\n.reg .pred p;\n@p cp.async.wait_all;\n}"); // expect: arch-feature
  atomicAdd(reinterpret_cast<float2*>(values), float2{});     // expect: arch-feature
  values[1] = __dp4a(values[0], values[1], values[2]);
  atomicAdd(reinterpret_cast<double*>(values), 1.0);
}

__global__ void weakGuard() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("cp.async.wait_all;"); // expect: arch-feature
#endif
}

__global__ void needsSuffix() {
#if __CUDA_ARCH__ >= 900
  asm volatile("wgmma.fence.sync.aligned;"); // expect: arch-feature
#endif
}

template <int groups> __device__ void wait() {
  asm volatile("cp.async.wait_group %0;" ::"n"(groups)); // expect: arch-feature
}
__global__ void inHelper() { wait<1>(); }

__device__ inline void onlyCalledUnderGuard() { asm volatile("cp.async.wait_all;"); }
__device__ inline void neverCalled() { asm volatile("elect.sync _|p, 0xffffffff;"); }

__global__ void guarded(unsigned* values) {
#if __CUDA_ARCH__ < 800
  values[0] = 0;
#else
  values[0] = __reduce_add_sync(0xffffffff, values[1]);
  onlyCalledUnderGuard();
#endif
#ifdef HAS_ASYNC_COPY
  asm volatile("cp.async.wait_all;");
#endif
  COMMIT();
}

#define AT_LEAST(version) (__CUDA_ARCH__ >= version)
__global__ void guardNotUnderstood() {
#if AT_LEAST(800)
  asm volatile("cp.async.wait_all;");
#endif
}
