#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)
#include <algorithm>
#include <variant>

__global__ void clear(float* p) { *p = 0; }
struct Each { void operator()(float* p) const { clear<<<1, 1>>>(p); } };
struct Visited { void operator()(float* p) const { clear<<<1, 1>>>(p); } };
struct Unchecked { void operator()(float* p) const { clear<<<1, 1>>>(p); } }; // expect: unchecked-launch

void run(float** all, std::variant<Visited> step) {
  std::for_each(all, all + 2, Each());
  std::visit([&](auto& chosen) { chosen(all[0]); }, step);
  OK(cudaGetLastError());
  std::for_each(all, all + 2, Unchecked());
}
