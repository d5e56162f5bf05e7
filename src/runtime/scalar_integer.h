/* scalar_integer.h: the scalar ops on bools and integers. Part of scalar.h. */
#ifndef FRIT_RUNTIME_SCALAR_INTEGER_H
#define FRIT_RUNTIME_SCALAR_INTEGER_H

/* clang-format off */
#define UNARY(name, t, value) \
    FRIT_INLINE frit_##t frit_##name##_##t(frit_##t a) { return (frit_##t)(value); }
#define BINARY(name, t, value) \
    FRIT_INLINE frit_##t frit_##name##_##t(frit_##t a, frit_##t b) { return (frit_##t)(value); }
#define TEST(name, t, value) \
    FRIT_INLINE frit_bool frit_##name##_##t(frit_##t a, frit_##t b) { return value; }

UNARY(abs,  bool, a)
UNARY(not,  bool, !a)
BINARY(add, bool, a | b)
BINARY(mul, bool, a & b)
BINARY(min, bool, a & b)
BINARY(max, bool, a | b)
BINARY(and, bool, a & b)
BINARY(or,  bool, a | b)
BINARY(xor, bool, a ^ b)
TEST(eq,    bool, a == b)
TEST(ne,    bool, a ^ b)
TEST(lt,    bool, (!a) & b)
TEST(le,    bool, (!a) | b)

/* NumPy's integers wrap, but signed overflow is undefined in C, so arithmetic is done in `wide`:
 * an unsigned type that is not promoted to int. */
#define INTEGER_OPS(t, bits, wide)                                               \
    UNARY(neg,  t, -(wide)a)                                                     \
    UNARY(not,  t, ~a)                                                           \
    BINARY(add, t, (wide)a + (wide)b)                                            \
    BINARY(sub, t, (wide)a - (wide)b)                                            \
    BINARY(mul, t, (wide)a * (wide)b)                                            \
    BINARY(min, t, a < b ? a : b)                                                \
    BINARY(max, t, a > b ? a : b)                                                \
    BINARY(and, t, a & b)                                                        \
    BINARY(or,  t, a | b)                                                        \
    BINARY(xor, t, a ^ b)                                                        \
    BINARY(shl, t, (wide)b < (bits) ? (wide)a << ((wide)b % (bits)) : 0)         \
    TEST(eq,    t, a == b)                                                       \
    TEST(ne,    t, a != b)                                                       \
    TEST(lt,    t, a < b)                                                        \
    TEST(le,    t, a <= b)                                                       \
    BINARY(pow, t, frit_wrapping_power((frit_u64)a, (frit_u64)b))

#define UNSIGNED_OPS(t, bits, wide)                                              \
    INTEGER_OPS(t, bits, wide)                                                   \
    UNARY(abs,       t, a)                                                       \
    UNARY(sign,      t, a ? 1 : 0)                                               \
    BINARY(shr,      t, b < (bits) ? a >> (b % (bits)) : 0)                      \
    BINARY(floordiv, t, b ? a / b : 0)                                           \
    BINARY(mod,      t, b ? a % b : 0)                                           \
    BINARY(fmod,     t, b ? a % b : 0)

/* A negative number's complement is not negative, and dividing that rounds the original down. */
#define FLOOR_BY_POSITIVE(bits, wide) \
    ((wide)(a ^ (a >> ((bits) - 1))) / (wide)b ^ (wide)(a >> ((bits) - 1)))
#define IS_KNOWN_POWER_OF_TWO(b) (__builtin_constant_p(b) && (b) > 0 && ((b) & ((b) - 1)) == 0)

#define SIGNED_OPS(t, bits, wide)                                                \
    INTEGER_OPS(t, bits, wide)                                                   \
    UNARY(abs,       t, a < 0 ? -(wide)a : (wide)a)                              \
    UNARY(sign,      t, a > 0 ? 1 : a >> ((bits) - 1))                           \
    BINARY(shr,      t, a >> ((wide)b < (bits) ? b : (bits) - 1))                \
    BINARY(fmod,     t, b == 0 || b == -1 ? 0 : a % b)                           \
    BINARY(floordiv, t, IS_KNOWN_POWER_OF_TWO(b) ? (wide)(a >> __builtin_ctzll((frit_u64)b)) \
                        : b > 0   ? FLOOR_BY_POSITIVE(bits, wide)                \
                        : b >= -1 ? (wide)a * (wide)b                            \
                        : (wide)(a / b - (a > 0 && a % b != 0)))                 \
    BINARY(mod,      t, IS_KNOWN_POWER_OF_TWO(b) ? (wide)(a & (b - 1))           \
                        : b ? (wide)a - (wide)frit_floordiv_##t(a, b) * (wide)b : 0) \
    TEST(add_overflows, t, __builtin_add_overflow(a, b, &a))                     \
    TEST(sub_overflows, t, __builtin_sub_overflow(a, b, &a))                     \
    TEST(mul_overflows, t, __builtin_mul_overflow(a, b, &a))                     \
    TEST(shl_overflows, t, frit_shr_##t(frit_shl_##t(a, b), b) != a)             \
    TEST(pow_overflows, t, frit_power_exceeds(a, b, INT##bits##_MAX))
/* clang-format on */

FRIT_INLINE frit_u64 frit_wrapping_power(frit_u64 base, frit_u64 exponent)
{
    frit_u64 power = 1;
    for (; exponent; exponent >>= 1, base *= base)
        power *= exponent & 1 ? base : 1;
    return power;
}

/* Whether base ** exponent lies outside [-largest - 1, largest]. */
static inline frit_bool frit_power_exceeds(frit_i64 base, frit_i64 exponent, frit_i64 largest)
{
    frit_i64 power = 1;
    for (; exponent > 0; exponent >>= 1) {
        if ((exponent & 1) && __builtin_mul_overflow(power, base, &power))
            return 1;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return 1;
    }
    return power > largest || power < -largest - 1;
}

SIGNED_OPS(i64, 64, frit_u64)

#ifndef FRIT_OMIT_NARROW
SIGNED_OPS(i8, 8, frit_u32)
SIGNED_OPS(i16, 16, frit_u32)
SIGNED_OPS(i32, 32, frit_u32)
UNSIGNED_OPS(u8, 8, frit_u32)
UNSIGNED_OPS(u16, 16, frit_u32)
UNSIGNED_OPS(u32, 32, frit_u32)
UNSIGNED_OPS(u64, 64, frit_u64)
#endif

#undef UNARY
#undef BINARY
#undef TEST
#undef INTEGER_OPS
#undef UNSIGNED_OPS
#undef SIGNED_OPS
#undef FLOOR_BY_POSITIVE
#undef IS_KNOWN_POWER_OF_TWO

#endif
