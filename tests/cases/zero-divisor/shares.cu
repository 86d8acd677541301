// settings: checks: -unchecked-*, -device-leak
struct Shape { int batch, channels, rows, rowsPerBlock; };
static inline __host__ __device__ int divideUp(int a, int b) { return (a + b - 1) / b; } // expect: zero-divisor "rounded down to 0"
__global__ void work(int rowsPerBlock) {}

void plan(Shape& shape) {
  int blocks = 0;
  if (shape.channels >= 1280) blocks = 128 / shape.batch;
  else blocks = 256 / shape.batch;
  blocks = min(blocks, divideUp(shape.rows, shape.batch));
  shape.rowsPerBlock = divideUp(shape.rows, blocks);
}
void direct(int batch, int rows) { work<<<1, 32>>>(rows / (256 / batch)); } // expect: zero-divisor "with batch = 257"
void clamped(int batch, int rows) { work<<<1, 32>>>(rows / max(256 / batch, 1)); }
void tested(int batch, int rows) { if (batch <= 256) work<<<1, 32>>>(rows / (256 / batch)); }
void given(int batch, int rows) { work<<<1, 32>>>(rows / batch); }
