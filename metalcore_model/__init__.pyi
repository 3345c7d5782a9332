from .api import classify as classify
from .api import classify_band as classify_band
from .api import classify_many as classify_many
from .api import load_model as load_model
from .verdicts import Basis as Basis
from .verdicts import Status as Status
from .verdicts import Verdict as Verdict
