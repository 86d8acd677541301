#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)

struct Guard {
  float*& held;
  ~Guard() { OK(cudaFree(held)); }
};

static void loses(bool isBad) {
  float* scratch;
  OK(cudaMalloc(&scratch, 4)); // expect: device-leak
  if (isBad) throw 1;
  OK(cudaFree(scratch));
}

static void guards(bool isBad) {
  float* scratch;
  OK(cudaMalloc(&scratch, 4));
  const Guard guard{scratch};
  if (isBad) throw 1;
}

static void endsTheProgram(bool isBad) {
  float* scratch;
  OK(cudaMalloc(&scratch, 4));
  if (isBad) throw 1;
  OK(cudaFree(scratch));
}

int main(int count, char**) {
  try { loses(count == 2); } catch (int) {}
  try { guards(count == 3); } catch (int) {}
  try { endsTheProgram(count == 4); } catch (int) { return 1; }
}
