// settings: checks: -unchecked-*
__global__ void step(float* values) {}

void omits(float* values, const float* host, cudaStream_t stream) {
  cudaMemcpyAsync(values, host, 64, cudaMemcpyHostToDevice);    // expect: default-stream
  cudaMemset(values, 0, 64);                                    // expect: default-stream
  cudaMemcpy(values + 16, values, 64, cudaMemcpyDeviceToDevice); // expect: default-stream
  step<<<1, 16>>>(values);                                      // expect: default-stream
  step<<<1, 16, 64>>>(values);                                  // expect: default-stream
  [&] { step<<<1, 16>>>(values); }();                           // expect: default-stream
  step<<<1, 16, 0, stream>>>(values);
}

void takesStream(float* values, cudaStream_t stream = nullptr) { step<<<1, 16, 0, stream>>>(values); }
static void takesNone(float* values) { step<<<1, 16>>>(values); } // expect: default-stream
void callsHelpers(float* values, cudaStream_t stream) {
  takesStream(values); // expect: default-stream
  takesNone(values);
}

static void alsoUsedAlone(float* values) { step<<<1, 16>>>(values); }
void hasNoStream(float* values) { alsoUsedAlone(values); }

void ignoresStream(float* values, cudaStream_t stream = nullptr) {}

void deliberate(float* values, float* host, cudaStream_t stream) {
  ignoresStream(values);
  alsoUsedAlone(values);
  step<<<1, 16, 0, 0>>>(values);
  if (stream)
    step<<<1, 16, 0, stream>>>(values);
  else
    step<<<1, 16>>>(values);
  cudaStreamSynchronize(stream);
  cudaMemcpy(host, values, 64, cudaMemcpyDeviceToHost);
}

void waitsForTheDevice(float* values, cudaStream_t stream) {
  step<<<1, 16>>>(values);
  cudaDeviceSynchronize();
  step<<<1, 16, 0, stream>>>(values);
}
