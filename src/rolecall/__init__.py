"""Evolve controllers for robot swarms that divide roles by signalling."""

import lazy_loader

# Names load when first used, so that `rolecall --help` waits for nothing. __init__.pyi lists them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
