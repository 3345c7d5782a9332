"""Print Essentia's CPU seconds for a track: its mel input, then MusicExtractor.

It runs in Essentia's own environment, since that cannot share one with beets.
"""

import sys
import time
from collections.abc import Callable

import essentia
import essentia.standard as es


def mel_input(path: str) -> None:
    audio = es.MonoLoader(filename=path, sampleRate=16_000, resampleQuality=4)()
    bands = es.TensorflowInputMusiCNN()
    for frame in es.FrameGenerator(audio, frameSize=512, hopSize=256):
        bands(frame)


def seconds(work: Callable[[str], object], path: str) -> float:
    start = time.process_time()
    work(path)
    return time.process_time() - start


if __name__ == "__main__":
    essentia.log.infoActive = essentia.log.warningActive = False
    track = sys.argv[1]
    print(min(seconds(mel_input, track) for _ in range(3)))
    print(seconds(es.MusicExtractor(), track))
