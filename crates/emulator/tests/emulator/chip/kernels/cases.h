// Computations that both the device and the host compile. Each takes a, b and c and gives 64 bits.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef _Float16 half;
typedef u16 u16x2 __attribute__((vector_size(4)));
typedef float floatx2 __attribute__((vector_size(8)));

#define AS(To, From, value) ({ union { From from; To to; } pun = {value}; pun.to; })
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
// Finite floats from any bits, and the bits of a result.
#define H(x) ((half)((signed char)(x) * 0.375f))
#define F(x) ((float)(int)(x) * 0.001f)
#define D(x) ((double)(long)(x) * 1e-9)
#define HB(x) AS(u16, half, (half)(x))
#define FB(x) AS(u32, float, x)
#define DB(x) AS(u64, double, x)
#define P(x) AS(u16x2, u32, (u32)(x))
#define PF(x) ((floatx2){F(x), F((x) >> 32)})

#define CASES \
  CASE(a + b - c) \
  CASE(a * b + c) \
  CASE(a / (b | 1)) \
  CASE((long)a % (long)(b >> (c & 62) | 2)) \
  CASE((u32)a / ((u32)b >> (c & 31) | 1)) \
  CASE((int)a / ((short)b & ~1 | 2)) \
  CASE((u8)a % ((u8)b | 1)) \
  CASE((long)(int)a * (int)b + c) \
  CASE((u64)((unsigned __int128)a * b >> 64)) \
  CASE((a << (c & 63)) ^ (b >> (c >> 8 & 63)) ^ ((long)c >> (a & 63))) \
  CASE((u32)a << (c & 31) | (u32)a >> (-c & 31)) \
  CASE((a & ~b) | (c & b)) \
  CASE(~((u32)a ^ (u32)b) + ((u32)c >> 5 & 0x7f) + ((int)((u32)a << 7) >> 20)) \
  CASE(((u32)a & 0xffffff) * ((u32)b & 0xffffff) + (u32)c) \
  CASE((short)a * (signed char)(b >> 8) + (u8)(c >> 16)) \
  CASE((u16)((u32)(u16)a * (u16)(b >> 16) + (u16)c)) \
  CASE((u8)(a + b) | (u8)((u8)b >> (c & 7)) << 8 | (u32)(u16)((short)c >> (a & 15)) << 16) \
  CASE(__builtin_popcountl(a) + 100 * __builtin_clzl(b | 1) + 10000 * __builtin_ffsl(c)) \
  CASE(__builtin_bswap64(a) + __builtin_bswap16(b)) \
  CASE(MIN(MIN((int)a, (int)b), (int)c) + (u64)MAX((u32)a, (u32)b)) \
  CASE(MIN(MAX((int)a, -1000), 70000) + MAX((short)b, (short)c)) \
  CASE(MIN(a, b) ^ MAX((long)b, (long)c)) \
  CASE((u32)a > (u32)b ? (u32)a - (u32)b : 0) \
  CASE((a < b) + 2 * ((int)b >= (int)c) + 4 * ((short)a < (short)c) + 8 * ((u8)a == (u8)b)) \
  CASE(AS(u32, u16x2, (P(a) + P(b)) * P(c) - (P(b) >> 3))) \
  CASE(FB(F(a) * F(b) - F(c))) \
  CASE(FB(__builtin_fmaf(-F(a), __builtin_fabsf(F(b)), F(c)))) \
  CASE(FB(F(a) / F(b | 1))) \
  CASE(FB(__builtin_floorf(F(a)) + __builtin_ceilf(F(b)) + __builtin_rintf(F(c)))) \
  CASE(FB(__builtin_fminf(__builtin_fmaxf(F(a >> 53) - 0.5f, 0), 1))) \
  CASE(FB((float)a + (float)(long)b + (u8)(c >> 8))) \
  CASE((long)F(a) + (int)F(b) + (u32)__builtin_fabsf(F(c))) \
  CASE(AS(u64, floatx2, PF(a) * PF(b) - PF(c))) \
  CASE(DB(__builtin_fma(D(a), D(b), -D(c)) + 1.75)) \
  CASE(DB(D(a) / D(b | 1))) \
  CASE(DB(__builtin_sqrt((double)a))) \
  CASE((long)D(a) + FB((float)D(b)) + DB((double)F(c))) \
  CASE((F(a) < F(b)) + 2 * !(AS(double, u64, b) >= D(c)) + 4 * (H(a) > H(c))) \
  CASE(!!__builtin_isnormal(AS(float, u32, (u32)a)) + 2 * !!__builtin_isnan(AS(double, u64, b))) \
  CASE(HB(H(a) + H(b)) | (u32)HB(H(b) * H(c)) << 16) \
  CASE(HB(H(a) / H(b | 1)) + FB((float)H(c))) \
  CASE(({ u64 n = 0; for (u64 x = a % 97 + 1; x != 1; n++) x = x & 1 ? 3 * x + 1 : x / 2; n; })) \
  CASE(({ u32 t[8]; for (int i = 0; i < 8; i++) t[i] = a >> i; t[b & 7] = c; t[c & 7]; })) \
  CASE(({ volatile short t[99]; for (int i = 0; i < 99; i++) t[i] = a * i; t[b % 99]; }))

// Not inlined, so that the device makes a call and passes a flat pointer to private memory.
static DEVICE __attribute__((noinline)) void store(u64 *to, const u64 *from) { *to = *from; }

static DEVICE inline __attribute__((always_inline)) void compute(const u64 *in, u64 *out) {
  u64 a = in[0], b = in[1], c = in[2], result;
#define CASE(expression) result = (expression); store(out++, &result);
  CASES
}
