"""Metal subgenre recognition from audio, without beets.

>>> from metalcore_model import classify
>>> classify("samples/Muldjord - Chaos God.ogg").subgenre
'death metal'
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
