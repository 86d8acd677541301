// flags: -arch=sm_90a
__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }
