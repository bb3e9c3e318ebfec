"""Studies: conditions times runs, each run in an ordinary run folder."""

import lazy_loader

# Listing the built-in studies should not wait for Numba to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
