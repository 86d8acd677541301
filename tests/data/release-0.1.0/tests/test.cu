void test(void* p) { cudaFree(p); }
