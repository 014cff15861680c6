// Stands in for libcuda.so.1 in tests. Its answers come from the environment.
#include <stdio.h>
#include <stdlib.h>

static int setting(const char *name, int otherwise) {
  const char *value = getenv(name);
  return value ? atoi(value) : otherwise;
}

int cuDriverGetVersion(int *version) { *version = setting("DRIVER_VERSION", 12040); return 0; }
int cuInit(unsigned flags) { return setting("DRIVER_INIT", 0); }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "Pretend card"); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = (size_t)24 << 30; return 0; }

// 75 and 76 are the major and minor compute capability.
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  int capability = setting("DRIVER_CAPABILITY", 86);
  *value = attribute == 75 ? capability / 10 : attribute == 76 ? capability % 10 : 0;
  return 0;
}
