"""From a model's scores and other evidence to what is said about a track."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
