// The kernel `locate` has the compiler say where each member of a Config lies.
#include "located.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef struct {
  char tag;
  float3 colour;
  struct { short a; long b; } pair;
  local int *scratch;
  half h;
} Config;

kernel void configure(global float *out, local int *shared, Config config, int3 size) {}

#define AT(member) LOCATE(Config, member)
kernel void locate(AT(tag), AT(colour), AT(pair.a), AT(pair.b), AT(scratch), AT(h)) {}
