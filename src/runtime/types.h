/* types.h: the element types, as kernels and the compiler both spell them. */
#ifndef FRIT_RUNTIME_TYPES_H
#define FRIT_RUNTIME_TYPES_H

#include <stddef.h>
#include <stdint.h>

typedef _Bool frit_bool; /* Arrays hold bytes, which a load compares with zero. */
typedef int8_t frit_i8;
typedef int16_t frit_i16;
typedef int32_t frit_i32;
typedef int64_t frit_i64;
typedef uint8_t frit_u8;
typedef uint16_t frit_u16;
typedef uint32_t frit_u32;
typedef uint64_t frit_u64;
typedef float frit_f32;
typedef double frit_f64;

typedef struct {
    float re, im;
} frit_c64;

typedef struct {
    double re, im;
} frit_c128;

#endif
