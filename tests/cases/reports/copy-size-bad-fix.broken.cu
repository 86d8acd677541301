// Correct: the size is already in bytes; WIDTH comes from a -D that was not given.
#include <cstdio>
#include <cstdlib>
#define OK(x) do { cudaError_t s_ = (x); if (s_ != cudaSuccess) { std::fprintf(stderr, "%s\n", cudaGetErrorString(s_)); std::exit(1); } } while (0)
#define ROW (2 * WIDTH)
float* field;
void fetch(int rows) {
  float* copy = (float*)std::calloc(rows * ROW, sizeof(float)); // expect: incomplete-analysis
  OK(cudaMemcpy(copy, field, rows * ROW * sizeof(float), cudaMemcpyDeviceToHost));
  std::printf("%f\n", copy[0]);
  std::free(copy);
}
