/* math_polynomials.h: written by tools/fit_polynomials.py. See precision.h. */

#if FRIT_PRECISION == 64

/* exp(x) = 1 + x + x^2 P(x), with a relative error of 1.9e-17. */
FRIT_INLINE REAL FN(exp_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = 0x1.28a2943c2758ap-22;
    even = FMA(even, xx, 0x1.a019a69f07bbcp-16);
    even = FMA(even, xx, 0x1.6c16c17f2f021p-10);
    even = FMA(even, xx, 0x1.555555555210fp-5);
    even = FMA(even, xx, 0x1.0000000000005p-1);
    REAL odd = 0x1.ae7a920f7f552p-26;
    odd = FMA(odd, xx, 0x1.71de7e5fa6ee8p-19);
    odd = FMA(odd, xx, 0x1.a01a017988a92p-13);
    odd = FMA(odd, xx, 0x1.1111111118208p-7);
    odd = FMA(odd, xx, 0x1.555555555553dp-3);
    return FMA(odd, x, even);
}

/* 2 atanh(x) = 2 x + x^3 P(x^2), with a relative error of 1.3e-18. */
FRIT_INLINE REAL FN(log_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = 0x1.2f0e9f9a4661ep-3;
    even = FMA(even, xx, 0x1.7466495bb3f12p-3);
    even = FMA(even, xx, 0x1.2492494240384p-2);
    even = FMA(even, xx, 0x1.5555555555594p-1);
    REAL odd = 0x1.39a0c13b0a576p-3;
    odd = FMA(odd, xx, 0x1.c71c51d110e79p-3);
    odd = FMA(odd, xx, 0x1.999999997f704p-2);
    return FMA(odd, x, even);
}

/* 2 atanh(x) = 2 x + 2/3 x^3 + x^5 P(x^2), with a relative error of 1.2e-20. */
FRIT_INLINE REAL FN(pow_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = 0x1.0e5bdf22d7e8p-3;
    even = FMA(even, xx, 0x1.3b1f0ea55ec38p-3);
    even = FMA(even, xx, 0x1.c71c723013e35p-3);
    even = FMA(even, xx, 0x1.9999999999b46p-2);
    REAL odd = 0x1.0f7d00c562fb4p-3;
    odd = FMA(odd, xx, 0x1.745ce910ca9cbp-3);
    odd = FMA(odd, xx, 0x1.2492492455a66p-2);
    return FMA(odd, x, even);
}

/* sin(x) = x + x^3 P(x^2), with a relative error of 3.7e-18. */
FRIT_INLINE REAL FN(sin_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = -0x1.ae5e435cfa07fp-26;
    even = FMA(even, xx, -0x1.a01a019be1fabp-13);
    even = FMA(even, xx, -0x1.5555555555548p-3);
    REAL odd = 0x1.5d889661af313p-33;
    odd = FMA(odd, xx, 0x1.71de354cb2a2fp-19);
    odd = FMA(odd, xx, 0x1.111111110f71p-7);
    return FMA(odd, x, even);
}

/* cos(x) = 1 - x^2 / 2 + x^4 P(x^2), with a relative error of 7.0e-20. */
FRIT_INLINE REAL FN(cos_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = 0x1.1ee9b39891e03p-29;
    even = FMA(even, xx, 0x1.a01a019c34c9ap-16);
    even = FMA(even, xx, 0x1.5555555555549p-5);
    REAL odd = -0x1.8f925fd1c8647p-37;
    odd = FMA(odd, xx, -0x1.27e4f7b3d63c2p-22);
    odd = FMA(odd, xx, -0x1.6c16c16c14c2fp-10);
    return FMA(odd, x, even);
}

/* asin(x) = x + x^3 P(x^2), with a relative error of 1.6e-17. */
FRIT_INLINE REAL FN(asin_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = -0x1.08868a923d7cdp-6;
    even = FMA(even, xx, 0x1.ad039c008b9f5p-8);
    even = FMA(even, xx, 0x1.c70301f298704p-7);
    even = FMA(even, xx, 0x1.6e89f85557e58p-6);
    even = FMA(even, xx, 0x1.6db6db42dc67cp-5);
    even = FMA(even, xx, 0x1.555555555538fp-3);
    REAL odd = 0x1.04fbc67cdbda1p-5;
    odd = FMA(odd, xx, 0x1.3f20bef217577p-6);
    odd = FMA(odd, xx, 0x1.8e9fc26940bb2p-7);
    odd = FMA(odd, xx, 0x1.1c6ba0146a008p-6);
    odd = FMA(odd, xx, 0x1.f1c72c11eeafep-6);
    odd = FMA(odd, xx, 0x1.333333336e26dp-4);
    return FMA(odd, x, even);
}

/* atan(x) = x + x^3 P(x^2), with a relative error of 4.3e-18. */
FRIT_INLINE REAL FN(atan_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = -0x1.c11f4f26f7471p-6;
    even = FMA(even, xx, -0x1.a38c0e2ded5a2p-5);
    even = FMA(even, xx, -0x1.10f2e0b746017p-4);
    even = FMA(even, xx, -0x1.745cf44eecf12p-4);
    even = FMA(even, xx, -0x1.249249214a0fp-3);
    even = FMA(even, xx, -0x1.5555555555513p-2);
    REAL odd = 0x1.4b051bba8711ap-7;
    odd = FMA(odd, xx, 0x1.56d59c72d6b5dp-5);
    odd = FMA(odd, xx, 0x1.dfe674938dd62p-5);
    odd = FMA(odd, xx, 0x1.3b1136fd49c9fp-4);
    odd = FMA(odd, xx, 0x1.c71c708b3793fp-4);
    odd = FMA(odd, xx, 0x1.9999999990ccap-3);
    return FMA(odd, x, even);
}

/* erf(x) = 1 - exp(-x - x P(x)), with a relative error of 8.5e-17. */
FRIT_INLINE REAL FN(erf_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = 0x1.79c3f27d60b16p-47;
    even = FMA(even, xx, 0x1.11ccdbdfdf755p-37);
    even = FMA(even, xx, 0x1.4a97b6eb7cecfp-31);
    even = FMA(even, xx, 0x1.9735ccf3c4363p-28);
    even = FMA(even, xx, -0x1.9647e1fece2fap-23);
    even = FMA(even, xx, -0x1.4c618a321f843p-19);
    even = FMA(even, xx, 0x1.6fe0735d81732p-19);
    even = FMA(even, xx, 0x1.0d8de95e8b2cap-14);
    even = FMA(even, xx, -0x1.35689341987d3p-11);
    even = FMA(even, xx, -0x1.b6b6e288c0b4p-13);
    even = FMA(even, xx, 0x1.a4f4e2a18d1a8p-4);
    even = FMA(even, xx, 0x1.06eba8214db65p-3);
    REAL odd = -0x1.dd1b85003e4f5p-42;
    odd = FMA(odd, xx, -0x1.75fbd456ee8dp-34);
    odd = FMA(odd, xx, -0x1.7473bfb1a2474p-29);
    odd = FMA(odd, xx, 0x1.ed8adc22fcc28p-27);
    odd = FMA(odd, xx, 0x1.da61b4aae63bap-21);
    odd = FMA(odd, xx, 0x1.e62066cce9f8ap-19);
    odd = FMA(odd, xx, -0x1.eb47f66b84bep-16);
    odd = FMA(odd, xx, 0x1.b39f3d0a5a77bp-16);
    odd = FMA(odd, xx, 0x1.bca6ce647522cp-10);
    odd = FMA(odd, xx, -0x1.396685860bcc8p-6);
    odd = FMA(odd, xx, 0x1.45f306dc9c9cep-1);
    return FMA(odd, x, even);
}

/* erfc(x) = exp(-x^2) (1 + P((x - 4) / (x + 4))) / (1 + 2 x), with a relative error of 1.9e-17. */
FRIT_INLINE REAL FN(erfc_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = -0x1.0223e083110b7p-29;
    even = FMA(even, xx, -0x1.0ca010e31dcefp-27);
    even = FMA(even, xx, 0x1.0f6e3c982c716p-24);
    even = FMA(even, xx, 0x1.42e7df5f023dfp-22);
    even = FMA(even, xx, -0x1.78a0bcde6c4ebp-17);
    even = FMA(even, xx, 0x1.3be09e3d1e23bp-13);
    even = FMA(even, xx, -0x1.8d4a9c79c7b39p-11);
    even = FMA(even, xx, -0x1.09623884f20ecp-6);
    even = FMA(even, xx, -0x1.0fb06dfe3d651p-4);
    even = FMA(even, xx, -0x1.9ddb23c3ea0bp-4);
    even = FMA(even, xx, 0x1.f7f5df66fdb15p-7);
    even = FMA(even, xx, 0x1.dd2c8b74febf6p-3);
    REAL odd = -0x1.dcc8c0660ea56p-27;
    odd = FMA(odd, xx, 0x1.f13e36d7a419ap-24);
    odd = FMA(odd, xx, -0x1.c089536ed9ae6p-21);
    odd = FMA(odd, xx, 0x1.7fb94ecd393a7p-18);
    odd = FMA(odd, xx, -0x1.996a90dc4393dp-16);
    odd = FMA(odd, xx, -0x1.a1de81a6e2829p-13);
    odd = FMA(odd, xx, 0x1.49c67194e01dep-8);
    odd = FMA(odd, xx, 0x1.3079edf9d9a17p-5);
    odd = FMA(odd, xx, 0x1.7fee004df8328p-4);
    odd = FMA(odd, xx, 0x1.16ecefcfa5f64p-4);
    odd = FMA(odd, xx, -0x1.1df1ad154a29bp-3);
    return FMA(odd, x, even);
}

/* digamma(3/2 + x) = (3/2 + x - its root) P(x), with a relative error of 4.3e-17. */
FRIT_INLINE REAL FN(digamma_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = 0x1.456efa8238cf6p-13;
    even = FMA(even, xx, 0x1.7536c43326dd7p-15);
    even = FMA(even, xx, 0x1.75a392fd03a39p-12);
    even = FMA(even, xx, 0x1.643b00803e6d6p-11);
    even = FMA(even, xx, 0x1.9a7f1ac4d23e4p-10);
    even = FMA(even, xx, 0x1.cd13ac000de4dp-9);
    even = FMA(even, xx, 0x1.03c0f8f1e4c32p-7);
    even = FMA(even, xx, 0x1.25646f2e5749bp-6);
    even = FMA(even, xx, 0x1.4de9aa225c389p-5);
    even = FMA(even, xx, 0x1.8512e5901c517p-4);
    even = FMA(even, xx, 0x1.eca189b8e719bp-3);
    even = FMA(even, xx, 0x1.e6f0cbb873616p-1);
    REAL odd = -0x1.757b2cbfb692dp-13;
    odd = FMA(odd, xx, -0x1.30121b6be52fp-13);
    odd = FMA(odd, xx, -0x1.fd6f4b74fd743p-12);
    odd = FMA(odd, xx, -0x1.0fb647d696ac9p-10);
    odd = FMA(odd, xx, -0x1.336d71fa9f401p-9);
    odd = FMA(odd, xx, -0x1.5a06ab358c285p-8);
    odd = FMA(odd, xx, -0x1.863563b6477b1p-7);
    odd = FMA(odd, xx, -0x1.b9f8b11dba4e1p-6);
    odd = FMA(odd, xx, -0x1.fb44202a1bd18p-5);
    odd = FMA(odd, xx, -0x1.2feeeb98a7961p-3);
    odd = FMA(odd, xx, -0x1.b1cb63005ee98p-2);
    return FMA(odd, x, even);
}

#endif

#if FRIT_PRECISION == 32

/* exp(x) = 1 + x + x^2 P(x), with a relative error of 1.4e-08. */
FRIT_INLINE REAL FN(exp_polynomial)(REAL x)
{
    REAL sum = 0x1.6b6536p-10f;
    sum = FMA(sum, x, 0x1.1228ccp-7f);
    sum = FMA(sum, x, 0x1.555722p-5f);
    sum = FMA(sum, x, 0x1.5554aep-3f);
    sum = FMA(sum, x, 0x1.fffffep-2f);
    return sum;
}

/* 2 atanh(x) = 2 x + x^3 P(x^2), with a relative error of 8.1e-10. */
FRIT_INLINE REAL FN(log_polynomial)(REAL x)
{
    REAL sum = 0x1.31e096p-2f;
    sum = FMA(sum, x, 0x1.995ed6p-2f);
    sum = FMA(sum, x, 0x1.55557ap-1f);
    return sum;
}

/* 2 atanh(x) = 2 x + 2/3 x^3 + x^5 P(x^2), with a relative error of 8.8e-12. */
FRIT_INLINE REAL FN(pow_polynomial)(REAL x)
{
    REAL sum = 0x1.dfbd18p-3f;
    sum = FMA(sum, x, 0x1.2451d4p-2f);
    sum = FMA(sum, x, 0x1.999a02p-2f);
    return sum;
}

/* sin(x) = x + x^3 P(x^2), with a relative error of 4.1e-09. */
FRIT_INLINE REAL FN(sin_polynomial)(REAL x)
{
    REAL sum = -0x1.99262ap-13f;
    sum = FMA(sum, x, 0x1.1106dap-7f);
    sum = FMA(sum, x, -0x1.555544p-3f);
    return sum;
}

/* cos(x) = 1 - x^2 / 2 + x^4 P(x^2), with a relative error of 1.3e-10. */
FRIT_INLINE REAL FN(cos_polynomial)(REAL x)
{
    REAL sum = 0x1.99e334p-16f;
    sum = FMA(sum, x, -0x1.6c0c1ep-10f);
    sum = FMA(sum, x, 0x1.55554ap-5f);
    return sum;
}

/* asin(x) = x + x^3 P(x^2), with a relative error of 5.1e-09. */
FRIT_INLINE REAL FN(asin_polynomial)(REAL x)
{
    REAL sum = 0x1.59652cp-5f;
    sum = FMA(sum, x, 0x1.8c2538p-6f);
    sum = FMA(sum, x, 0x1.74808cp-5f);
    sum = FMA(sum, x, 0x1.3301acp-4f);
    sum = FMA(sum, x, 0x1.5555cap-3f);
    return sum;
}

/* atan(x) = x + x^3 P(x^2), with a relative error of 5.6e-09. */
FRIT_INLINE REAL FN(atan_polynomial)(REAL x)
{
    REAL sum = -0x1.a393dap-5f;
    sum = FMA(sum, x, 0x1.9fdef4p-4f);
    sum = FMA(sum, x, -0x1.2245bap-3f);
    sum = FMA(sum, x, 0x1.997a96p-3f);
    sum = FMA(sum, x, -0x1.55551p-2f);
    return sum;
}

/* erf(x) = 1 - exp(-x - x P(x)), with a relative error of 4.4e-09. */
FRIT_INLINE REAL FN(erf_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = -0x1.3cf2d8p-17f;
    even = FMA(even, xx, -0x1.4efa08p-11f);
    even = FMA(even, xx, -0x1.67cd06p-13f);
    even = FMA(even, xx, 0x1.a4f8a4p-4f);
    even = FMA(even, xx, 0x1.06eba8p-3f);
    REAL odd = 0x1.f48d6ap-14f;
    odd = FMA(odd, xx, 0x1.b7ec08p-10f);
    odd = FMA(odd, xx, -0x1.39b45ap-6f);
    odd = FMA(odd, xx, 0x1.45f3p-1f);
    return FMA(odd, x, even);
}

/* erfc(x) = exp(-x^2) (1 + P((x - 2) / (x + 2))) / (1 + 2 x), with a relative error of 2.3e-08. */
FRIT_INLINE REAL FN(erfc_polynomial)(REAL x)
{
    REAL xx = x * x;
    REAL even = 0x1.d19064p-16f;
    even = FMA(even, xx, -0x1.47c4cep-10f);
    even = FMA(even, xx, 0x1.1aec12p-7f);
    even = FMA(even, xx, -0x1.bc08b8p-5f);
    even = FMA(even, xx, -0x1.540864p-3f);
    even = FMA(even, xx, 0x1.1ba03ap-2f);
    REAL odd = -0x1.79b5fp-12f;
    odd = FMA(odd, xx, 0x1.4ccf92p-10f);
    odd = FMA(odd, xx, -0x1.079356p-7f);
    odd = FMA(odd, xx, 0x1.4ffb16p-3f);
    odd = FMA(odd, xx, -0x1.7bf6p-4f);
    return FMA(odd, x, even);
}

#endif
