#include <not_installed.h>
void release(void* p) { cudaFree(p); }
