#include <cstdlib>
#define OK(call) do { cudaError_t status_ = (call); if (status_ != cudaSuccess) std::abort(); } while (0)

int recordedTooEarly(const int* device, cudaStream_t stream, cudaEvent_t done) {
  static int* host;
  OK(cudaMallocHost(&host, 4));
  OK(cudaEventRecord(done, stream));
  OK(cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaEventSynchronize(done));
  const int stale = *host; // expect: async-read
  OK(cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaEventRecord(done, stream));
  OK(cudaEventSynchronize(done));
  return stale + *host;
}

int replays(const int* device, cudaStream_t stream) {
  static int* host;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  OK(cudaMallocHost(&host, 4));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&replay, graph, 0));
  *host = 0;
  OK(cudaGraphLaunch(replay, stream));
  const int stale = *host; // expect: async-read
  OK(cudaGraphLaunch(replay, stream));
  OK(cudaStreamSynchronize(stream));
  return stale + *host;
}

void addsCopy(cudaGraph_t graph, cudaGraphNode_t* node, const float* source) {
  static float host[4];
  OK(cudaGraphAddMemcpyNode1D(node, graph, nullptr, 0, host, source, 16, cudaMemcpyHostToDevice)); // expect: memcpy-direction
}
