"""`cached_property` without a lock.

Before Python 3.12, the standard one has one lock for all of a class's instances. Threads queue
for it, and the child of a fork waits for ever if another thread held it at the time.
"""

import functools
import sys
from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
