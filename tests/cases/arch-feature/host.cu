int tileSize() {
#if __CUDA_ARCH__ >= 800 // expect: arch-feature
  return 128;
#else
  return 64;
#endif
}

bool isOld() {
#if __CUDA_ARCH__ < 700 // expect: arch-feature
  return true;
#endif
  return false;
}

int hiddenFromOldTargets() {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 530
  return 1;
#endif
  return 0;
}

__host__ __device__ int eitherSide() {
#if __CUDA_ARCH__ >= 800
  return 1;
#else
  return 0;
#endif
}
