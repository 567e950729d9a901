// OpenCL's printf, which appends to a buffer.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void shapes(int one) {
  printf("%2.2v4hlf|%#v4hhx\n", (float4)(one, 2, 3, 4), (uchar4)(0xfa, 0xfb, 0xfc, 0xfd));
  printf("%v2hhd|%v3hd|%4v2hld|%v2lx|%v3hg\n", (char2)(-one, -2), (short3)(-1, -2, -3),
         (int2)(-1, -2), (ulong2)(0xffffffffff, 1), (half3)(0.5h, -65504.0h, (half)INFINITY));
  // The room after a vector of 3 is unwritten too, like the room that a short literal leaves.
  printf("%s %v3hld\n", "abcde", (int3)(one, 2, 3));
  printf("%s %v3ld\n", "abcd", (long3)(one, 2, 3));
  printf("%s %d|", "abcd", 65);
  printf("%s %d|", "abcdA", 65);
  printf("%s %d %s|", "abcd", 65, "efghi");
  printf("%s %d %s|", "abcde", 7, "fghi");
  printf("%s %s %s|%s|\n", "abcd", "efgh", "ijklmnop", "");
  printf("%.2f %.1e %c %s", one / 4.0f, one * 2.5, 'x', one ? "chosen" : "at run time");
}

// Each record has 8 bytes.
kernel void count(uint lines) {
  for (uint i = 0; i < lines; i++) printf("%u\n", i);
}

kernel void fault(global volatile int *nowhere) {
  printf("before\n");
  *nowhere = 1;
}

kernel void spin(global volatile int *flag) {
  printf("before\n");
  while (*flag == 0) {}
}

kernel void wide(int value) {
  printf("%2000000d\n", value);
  printf("after\n");
}
