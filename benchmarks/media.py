"""What synthetic audio and a one-hour recording cost, and whether the detector hears the laughs.

python -m benchmarks.media
"""

import os
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from laughviz import simulate
from laughviz.audio.clips import clip_media
from laughviz.audio.container import probe
from laughviz.audio.decode import read_audio
from laughviz.audio.scene import scene_of
from laughviz.audio.transcode import browser_file
from laughviz.audio.views import spectrogram_png, waveform

CLIPS = 40
HOUR = 3600
RATE = 44_100


def cpu_seconds(job: Callable[[], object]) -> float:
    began = time.process_time()
    job()
    return time.process_time() - began


def one_hour(sample: Path, path: Path) -> None:
    sound = read_audio(sample, rate=RATE, channels=2).T
    with soundfile.SoundFile(path, "w", RATE, 2) as output:
        for first in range(0, HOUR * RATE, len(sound)):
            output.write(sound[: HOUR * RATE - first])
    jobs = {
        "check the file": partial(probe, path),
        "copy for the browser": partial(browser_file, path),
        "first waveform": partial(waveform, path, 0, HOUR, 1200),
        "next waveform": partial(waveform, path, 3000, 3010, 1200),
        "first spectrogram": partial(spectrogram_png, path, 0, HOUR, 1200),
        "next spectrogram": partial(spectrogram_png, path, 3000, 3010, 1200),
    }
    for name, job in jobs.items():
        seconds, peak = cpu_seconds(job), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"One hour of MP3, {name}: {seconds:.2f} s; peak memory so far {peak:.0f} MB")


def main() -> None:
    corpus = simulate(clips=CLIPS).corpus
    names = corpus.clips.names
    costs = [cpu_seconds(partial(clip_media, corpus, name)) for name in names]
    print(f"Synthesis: median {np.median(costs):.2f} s a clip, at most {max(costs):.2f} s")
    paths = [media.path for name in names if (media := clip_media(corpus, name))]
    one_hour(paths[0], Path(os.environ["LAUGHVIZ_CACHE"]) / "hour.mp3")

    from laughviz.segment.detector import Detector

    detector, heard, false = Detector(), [], 0
    for name, path in zip(names, paths, strict=True):
        true = [laugh for laugh in scene_of(corpus, name).laughs if laugh.audible]
        found = detector.analyse(path).laughs()
        overlap = np.array([[a.start < b.end and b.start < a.end for b in found] for a in true])
        overlap = overlap.reshape(len(true), len(found))
        heard += overlap.any(axis=1).tolist()
        false += int((~overlap.any(axis=0)).sum())
    print(
        f"The detector finds {sum(heard)} of {len(heard)} audible laughs, with {false} false "
        f"alarms in {corpus.durations.sum() / 60:.0f} minutes"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["LAUGHVIZ_CACHE"]:
        main()
