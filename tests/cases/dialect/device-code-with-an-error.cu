__global__ void copy(const float* from, float* to) {
  *to = load(from); // expect: incomplete-analysis
}
