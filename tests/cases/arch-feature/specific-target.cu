// flags: -arch=compute_90a -code=sm_90a
__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }
