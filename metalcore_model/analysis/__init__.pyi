from .analyser import Analyser as Analyser
from .analyser import Analysis as Analysis
from .analyser import extract as extract
from .analyser import stamp_of as stamp_of
from .cache import FeatureCache as FeatureCache
