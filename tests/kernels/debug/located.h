// Two parameters whose sizes, which the metadata gives, are a member's offset plus 1 and its size.
#define PASTE(a, b) a##b
#define UNIQUE(number) PASTE(at, number)
#ifdef __cplusplus
template <int size> struct Sized { char bytes[size]; };
#define SIZED(size) Sized<size> UNIQUE(__COUNTER__)
#else
#define SIZED(size) struct { char bytes[size]; } UNIQUE(__COUNTER__)
#endif
#define LOCATE(type, member) \
  SIZED(__builtin_offsetof(type, member) + 1), SIZED(sizeof(((type *)0)->member))
