// Prints 1 if a static runtime's call is redirected, and the program's first thread key keeps its value.
#include <pthread.h>
#include <stdio.h>

// The calls that NVIDIA's library would have put here.
void __cudaRegisterFatBinary(void) {}
int cudaGetDeviceCount(int* count) { return 999; }

int main(void) {
  pthread_key_t key;
  int count = 0;
  pthread_key_create(&key, NULL);
  pthread_setspecific(key, &count);
  cudaGetDeviceCount(&count);
  printf("%d\n", count == 1 && pthread_getspecific(key) == &count);
}
