"""NumPy, `math` and the numeric builtins, as plain Python over `frit._primitives`.

Capture inlines these definitions, so they fuse and differentiate like the user's own code, and
whatever depends only on ranks, dtypes and constants evaluates away. Three rules hold throughout:

- A definition matches NumPy in dtype, in scalar or array, in view or copy, and in exception type.
- An argument that it cannot honour is left out of its signature, or meets `prim.unsupported`.
- A branch on a length may be taken at run time, so both sides give one rank and one dtype.
"""

# The `__name__` of each callable that a module defines. Importing all of them would cost more than
# the rest of a first call, so a module is imported when one of its names is met.
PARTS = {
    "bisection": "bisect_left bisect_right",
    "builtin_functions": """
        all any bit_count bit_length conjugate is_integer max min round sort sorted sum
    """,
    "calculus": """
        blackman convolve correlate diff ediff1d gradient hamming hanning interp polyfit polyval
        trapezoid unwrap
    """,
    "complex_math": "cos exp log phase polar rect sin sqrt",
    "creation": """
        array asanyarray asarray ascontiguousarray asfortranarray astype copy empty empty_like fill
        fromiter full full_like ndarray ones ones_like tolist zeros zeros_like
    """,
    "dtypes": "finfo iinfo iscomplexobj isrealobj isscalar issubdtype promote_types",
    "einsum": "einsum tensordot",
    "elementwise": """
        allclose angle around array_equal clip conj conjugate fix imag isclose isneginf isposinf
        nan_to_num real round select sinc where
    """,
    "fft": """
        fft fft2 fftfreq fftn fftshift ifft ifft2 ifftn ifftshift irfft irfft2 irfftn rfft rfft2
        rfftfreq rfftn
    """,
    "flat": "__getitem__ __setitem__",
    "gradients": "grad value_and_grad vjp",
    "grids": """
        __getitem__ arange fromfunction geomspace indices ix_ linspace logspace meshgrid
        ravel_multi_index unravel_index
    """,
    "iteration": "apply_along_axis ndenumerate ndindex piecewise",
    "joining": """
        __getitem__ append block column_stack concatenate delete dstack hstack insert stack vstack
    """,
    "language": """
        __call__ __copy__ __init__ abs accumulate add and_ attrgetter chain clear combinations copy
        count dict eq filter floordiv ge getitem gt index indices insert invert islice itemgetter
        join le lshift lt map matmul mod mul ne neg not_ or_ pairwise partial pop pos pow product
        reduce remove repeat reverse rshift setdefault starmap sub truediv update xor
    """,
    "linalg": """
        cholesky det eigh eigvalsh inv lstsq matrix_power multi_dot norm pinv qr slogdet solve svd
    """,
    "math_functions": """
        acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist erf
        erfc exp exp2 expm1 fabs factorial floor fmod frexp fsum gamma gcd hypot isclose isfinite
        isinf isnan isqrt lcm ldexp lgamma log log10 log1p log2 modf perm pow prod radians sin sinh
        sqrt tan tanh trunc
    """,
    "matrices": """
        diag diag_indices diag_indices_from diagflat diagonal eye fill_diagonal identity trace tri
        tril tril_indices tril_indices_from triu triu_indices triu_indices_from vander
    """,
    "products": "cross dot inner kron matmul outer vdot vecdot",
    "random": """
        beta binomial chisquare choice dirichlet exponential gamma geometric gumbel integers laplace
        logistic lognormal multinomial multivariate_normal normal permutation poisson rand randint
        randn random rayleigh shuffle standard_cauchy standard_exponential standard_normal
        standard_t triangular uniform weibull
    """,
    "rearranging": "pad repeat resize roll tile",
    "reductions": """
        all amax amin any argmax argmin count_nonzero cumprod cumsum max min nanargmax nanargmin
        nancumprod nancumsum nanmax nanmin nanprod nansum prod ptp sum
    """,
    "searching": "digitize isin searchsorted",
    "selection": """
        __getitem__ argwhere choose compress copyto extract flatnonzero nonzero place put
        put_along_axis putmask take take_along_axis
    """,
    "sorting": """
        argpartition argsort intersect1d lexsort median nanmedian nanpercentile nanquantile
        partition percentile quantile setdiff1d sort union1d unique
    """,
    "special": """
        erf erfc expit gamma gammaln log_expit log_softmax logit logsumexp ndtr psi softmax xlog1py
        xlogy
    """,
    "statistics": "average bincount corrcoef cov histogram mean nanmean nanstd nanvar std var",
    "ufunc_methods": "accumulate outer reduce reduceat",
    "views": """
        array_split atleast_1d atleast_2d atleast_3d broadcast_shapes broadcast_to dsplit
        expand_dims flatten flip fliplr flipud hsplit matrix_transpose moveaxis ndim ravel reshape
        rollaxis rot90 shape size sliding_window_view split squeeze swapaxes transpose view vsplit
    """,
}
