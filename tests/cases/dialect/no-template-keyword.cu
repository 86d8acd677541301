template <int stride> struct Tile {
  template <int step> __device__ int advance(int offset) const { return offset + step * stride; }
};
struct Counts {
  int advance;
};

template <int stride> __global__ void walk(Counts counts) {
  const Tile<stride> tile;
  if (counts.advance < stride) return;
  if (tile.advance<2>(threadIdx.x) < 12) __syncthreads(); // expect: divergent-barrier
}
template __global__ void walk<4>(Counts);
