"""Files that are kept between runs: kernels, downloads, report parts and unfinished runs.

`store` says where they are, and guards them with checksums. `keys` names each after the values and
the code that made it, so that a stale one is never read.
"""

from leanfit.cache.keys import fingerprint
from leanfit.cache.store import cache_folder, read_cached, write_cached

__all__ = ["cache_folder", "fingerprint", "read_cached", "write_cached"]
