"""Any clip's sound as a file: its own media, else a rendering if the corpus is simulated."""

from dataclasses import dataclass, replace
from pathlib import Path

from laughviz.audio.cache import cached_file, digest
from laughviz.audio.library import MediaLibrary
from laughviz.audio.scene import Scene, scene_of
from laughviz.base.outputs import check_output, write_output
from laughviz.base.progress import Progress, quietly
from laughviz.corpus.model import Corpus


@dataclass(frozen=True)
class ClipMedia:
    path: Path
    synthetic: bool  # say so wherever it plays or is measured


def clips_with_media(corpus: Corpus, library: MediaLibrary | None = None) -> list[str]:
    """The clips that `clip_media` has a file for, found without opening or rendering any."""
    files = library.files if library else {}
    truths = corpus.clips.extras.get("true_events") if corpus.simulated else None
    return [
        name
        for row, name in enumerate(corpus.clips.names)
        if name in files or (truths is not None and truths[row] is not None)
    ]


def clip_media(corpus: Corpus, clip: str, library: MediaLibrary | None = None) -> ClipMedia | None:
    """The file of the clip with this name, or None. Raises LaughvizError if it cannot be played."""
    if library and (path := library.files.get(clip)):
        return ClipMedia(path, library.probe(clip).synthetic)
    if (scene := scene_of(corpus, clip)) is None:
        return None
    from laughviz.audio.synthesis import VERSION

    name = f"{digest((VERSION, scene))}-synthetic.flac"
    return ClipMedia(
        cached_file(name, lambda scratch: scratch.write_bytes(_flac(scene))), synthetic=True
    )


def write_synthetic_audio(corpus: Corpus, folder: Path, *, progress: Progress = quietly) -> Corpus:
    """Render a simulated corpus into `folder/audio`; the corpus returned names those files."""
    media = list(corpus.clips.media)
    files = [f"audio/{Path(name).stem}.flac" for name in corpus.clips.names]
    for file in files:
        check_output(folder / file, "simulate")
    for row, name in enumerate(corpus.clips.names):
        if scene := scene_of(corpus, name):
            media[row] = files[row]
            write_output(_flac(scene), folder / files[row], "simulate")
        progress((row + 1) / len(media))
    return replace(corpus, clips=replace(corpus.clips, media=tuple(media)))


def _flac(scene: Scene) -> bytes:
    from laughviz.audio.synthesis import scene_to_flac

    return scene_to_flac(scene)
