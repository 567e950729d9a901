// Built twice, as two source files of one library would be: with and without LAYERS.
#include "device.h"

#define FOR_FLOATS(INSTANTIATE) INSTANTIATE(_Float16) INSTANTIATE(float) INSTANTIATE(double)

#ifndef LAYERS
namespace blas {
template <typename T> struct Matrix {
  T *data;
  int rows, cols;
  long stride;
};

template <typename T, int GroupSize> __global__ void axpy(int n, T alpha, const T *x, long incx, T *y, long incy) {
  int i = thread_index<GroupSize>();
  if (i < n) y[i * incy] += alpha * x[i * incx];
}

template <typename T> __global__ void scale(int n, T alpha, T *x) {
  int i = thread_index();
  if (i < n) x[i] *= alpha;
}

template <typename T, bool Transposed> __global__ void gemv(Matrix<T> a, T alpha, const T *x, T beta, T *y) {
  int row = thread_index<256>();
  if (row >= a.rows) return;
  T sum = 0;
  for (int i = 0; i < a.cols; i++) sum += a.data[Transposed ? i * a.stride + row : row * a.stride + i] * x[i];
  y[row] = alpha * sum + beta * y[row];
}

template <typename T> __global__ void transpose(Matrix<T> from, Matrix<T> to) {
  int row = thread_index(), col = __builtin_amdgcn_workgroup_id_y();
  if (row < from.rows) to.data[col * to.stride + row] = from.data[row * from.stride + col];
}

#define INSTANTIATE(T) \
  template __global__ void axpy<T, 64>(int, T, const T *, long, T *, long); \
  template __global__ void axpy<T, 256>(int, T, const T *, long, T *, long); \
  template __global__ void scale<T>(int, T, T *); \
  template __global__ void gemv<T, false>(Matrix<T>, T, const T *, T, T *); \
  template __global__ void gemv<T, true>(Matrix<T>, T, const T *, T, T *); \
  template __global__ void transpose<T>(Matrix<T>, Matrix<T>);
FOR_FLOATS(INSTANTIATE)
} // namespace blas

#else
namespace nn {
struct Adam {
  float rate, beta1, beta2, eps;
  int step;
};

template <typename T> __global__ void leaky_relu(T *out, const T *in, float slope, unsigned long n) {
  unsigned i = thread_index();
  if (i < n) out[i] = in[i] > 0 ? in[i] : T(slope) * in[i];
}

template <typename T, typename Index> __global__ void gather(T *out, const T *table, const Index *at, Index rows, int n) {
  int i = thread_index<256>();
  if (i >= n) return;
  // Stands in for a device assert, which reports through the hostcall buffer.
  if (at[i] >= rows) *(volatile int *)hostcall_buffer();
  else out[i] = table[at[i]];
}

template <typename T>
__global__ void quantize(signed char *out, bool symmetric, const T *in, char zero, double step, short limit, int n) {
  int i = thread_index<128>();
  if (i >= n) return;
  int level = int(float(in[i]) / float(step)) + (symmetric ? 0 : zero);
  out[i] = level < limit ? level : limit;
}

template <typename T> __global__ void adam_step(T *weights, const T *gradient, float *mean, float *variance, Adam adam, int n) {
  int i = thread_index();
  if (i >= n) return;
  float g = gradient[i];
  mean[i] = adam.beta1 * mean[i] + (1 - adam.beta1) * g;
  variance[i] = adam.beta2 * variance[i] + (1 - adam.beta2) * g * g;
  weights[i] -= T(adam.rate * mean[i] * __builtin_amdgcn_rsqf(variance[i] + adam.eps));
}

#define INSTANTIATE(T) \
  template __global__ void leaky_relu<T>(T *, const T *, float, unsigned long); \
  template __global__ void gather<T, int>(T *, const T *, const int *, int, int); \
  template __global__ void gather<T, long>(T *, const T *, const long *, long, int); \
  template __global__ void quantize<T>(signed char *, bool, const T *, char, double, short, int); \
  template __global__ void adam_step<T>(T *, const T *, float *, float *, Adam, int);
FOR_FLOATS(INSTANTIATE)
} // namespace nn
#endif
