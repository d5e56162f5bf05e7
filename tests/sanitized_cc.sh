#!/bin/sh
# The run-time compiler of `make test-sanitized`. The compiler itself is spared the preloaded ASan.
unset LD_PRELOAD
exec gcc -fsanitize=address,undefined -fno-sanitize-recover "$@"
