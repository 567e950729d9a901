// OpenMP target regions of each kind. Tests find a region by its function's name.

void saxpy(int n, float a, float *x, float *y) {
#pragma omp target teams distribute parallel for map(to : x[:n]) map(tofrom : y[:n])
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

void total(int *numbers, int *result) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : numbers[:500])
  for (int i = 0; i < 500; i++) sum += numbers[i];
  *result = sum;
}

struct List { int length; int *items; };

void members(struct List list, int *result) {
  int weights[2] = {2, 5};
#pragma omp target map(list.length, list.items[1:3]) firstprivate(weights)
  {
    list.items[2] = weights[0] * list.items[1] + weights[1] * list.items[3];
    weights[0] = ++list.length;
  }
}

void *malloc(unsigned long);

void allocates(int *result) {
#pragma omp target map(from : result[:1])
  {
    volatile int *cell = malloc(sizeof *cell);
    *cell = 41;
    *result = *cell + 1;
  }
}
