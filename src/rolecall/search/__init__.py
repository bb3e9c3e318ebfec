"""Search over networks by ask and tell. Nothing here knows about robots."""

import lazy_loader

# Commands that only read settings should not wait for Numba to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
