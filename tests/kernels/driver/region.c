void triple(int *numbers) {
#pragma omp target teams distribute parallel for map(from : numbers[:300])
  for (int i = 0; i < 300; i++) numbers[i] = 3 * i;
}
