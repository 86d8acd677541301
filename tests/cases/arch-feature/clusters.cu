// flags: -gencode arch=compute_80,code=sm_80
__global__ void __cluster_dims__(2) paired() {} // expect: arch-feature "__cluster_dims__"

__global__ void
#if __CUDA_ARCH__ >= 900
    __cluster_dims__(2)
#endif
        guarded() {}
