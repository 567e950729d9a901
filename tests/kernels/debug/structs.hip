// The kernel `locate` has the compiler say where each member of a Shape lies.
#include "located.h"

struct Point { char tag; int x; };
struct Empty {};
struct Base { short id; };
struct Other { double weight; };
typedef unsigned long count_t;
enum class Mode : unsigned char { a, b };

struct Shape : Empty, Base, Other {
  static const int kinds = 3;
  Mode mode;
  Point corners[2];
  union { float real; long whole; };
  struct { const float *data; char grid[2][3]; } view;
  Point many[20];
  void method(int unrelated);
};

struct Flags { char before; unsigned low : 3, wide : 13; unsigned : 4; long high : 33; };

__attribute__((global)) void shapes(const float *__restrict in, Shape s, count_t n, Flags flags) {}
template <typename... T> __attribute__((global)) void packed(T... rest) {}
template __attribute__((global)) void packed(char, Point);

#define AT(member) LOCATE(Shape, member)
extern "C" __attribute__((global)) void locate(
    AT(id), AT(weight), AT(mode), AT(corners[0].tag), AT(corners[0].x), AT(corners[1].tag),
    AT(corners[1].x), AT(real), AT(whole), AT(view.data), AT(view.grid), AT(many)) {}
