"""Messages that a setting asked for."""

import sys

from frit import _core


def log(level: int, message: str) -> None:
    """Send `message` to the `frit` logger if `log_level` is `level` or more.

    The setting alone is enough to see it: the root logger's level does not apply, and where
    logging is not set up it goes to standard error.
    """
    if _core.get_setting("log_level") < level:
        return
    import logging  # It takes as long to import as frit does.

    logger = logging.getLogger("frit")
    if logger.level > logging.INFO:
        return
    if logger.hasHandlers():
        logger.handle(logger.makeRecord(logger.name, logging.INFO, __file__, 0, message, (), None))
    else:
        print(f"frit: {message}", file=sys.stderr)
