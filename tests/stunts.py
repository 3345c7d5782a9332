"""A feature set that misbehaves on request. Workers import it from here."""

import ctypes
import os
from pathlib import Path

import numpy as np

from metalcore_model.features.feature_sets import FeatureSet
from tests.systems import KILL, WINDOWS


class Stunt(FeatureSet):
    """Gives [duration, worker's pid], unless the track's length asks for a fault."""

    CRASH, HANG, BUG, NAN = 0.1, 0.2, 0.3, 0.4
    columns = ("duration", "pid")

    def __init__(self, name="stunt", hanging=None):
        self.name = self.key = name
        self.hanging = hanging  # a file for the pid of a worker that starts to hang

    def extract(self, audio):
        seconds = round(audio.duration, 2)
        if seconds == self.CRASH:
            os.kill(os.getpid(), KILL)
        if seconds == self.HANG:
            if self.hanging:
                Path(self.hanging).write_text(str(os.getpid()))
            while True:  # in C, like a stuck decoder
                if WINDOWS:
                    ctypes.windll.kernel32.Sleep(1000)
                else:
                    ctypes.CDLL(None).pause()
        if seconds == self.BUG:
            raise ZeroDivisionError("a bug")
        return np.array([np.nan if seconds == self.NAN else seconds, os.getpid()])
