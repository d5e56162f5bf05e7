#!/bin/sh
# The run-time compiler of `make test-sanitized`. The compiler itself is spared the preloaded ASan.
# Unoptimised, a kernel keeps every access for the sanitizers, and compiles seven times as fast.
unset LD_PRELOAD
exec gcc "$@" -O0 -fsanitize=address,undefined -fno-sanitize-recover
