// Kernels whose names demanglers print in different ways.
#define GLOBAL __attribute__((global))
#define DEVICE __attribute__((device))

template <bool, class T = void> struct only_if {};
template <class T> struct only_if<true, T> { using type = T; };

template <class T> GLOBAL typename only_if<(sizeof(T) > 1)>::type above(T *) {}
template <int N> GLOBAL typename only_if<(N < 4)>::type below(int) {}
template <int N> GLOBAL typename only_if<(N >= 4)>::type at_least(int) {}
template GLOBAL void above<int>(int *);
template GLOBAL void above<long>(long *);
template GLOBAL void below<3>(int);
template GLOBAL void at_least<5>(int);

template <class T> GLOBAL void of(T *) {}
template GLOBAL void of<decltype(nullptr)>(decltype(nullptr) *);
template GLOBAL void of<__bf16>(__bf16 *);
template GLOBAL void of<_Float16>(_Float16 *);

typedef float four __attribute__((ext_vector_type(4)));
GLOBAL void vectors(four *) {}

DEVICE float add(float a, float b) { return a + b; }
namespace ops {
DEVICE float first(float a, float) { return a; }
template <int N> DEVICE float scaled(float a, float) { return N * a; }
} // namespace ops
template <float (*F)(float, float), int N> GLOBAL void fold(float *) {}
template GLOBAL void fold<add, 1>(float *);
template GLOBAL void fold<ops::first, 1>(float *);
template GLOBAL void fold<ops::first, 2>(float *);
template GLOBAL void fold<ops::scaled<2>, 1>(float *);
template GLOBAL void fold<ops::scaled<3>, 1>(float *);

template <class F> GLOBAL void apply(F) {}
template <class F> void use(F) {
  volatile auto address = apply<F>;
}
template <class T> void caller(T) {
  use([] DEVICE(T) {});
  use([] DEVICE(T) {});
  [] { use([] DEVICE {}); }();
}
template void caller<int>(int);
void generic() { use([] DEVICE(auto, auto) {}); }

template <class T> requires(sizeof(T) == 4) GLOBAL void constrained(T *) {}
template GLOBAL void constrained<int>(int *);
