import huggingface_hub
import numpy as np
import pytest
import soundfile
import torch
from safetensors.torch import load_file, save_file

from laughviz import LaughvizError
from laughviz.segment import make_segmenter, omine

TINY = {
    **omine.LARGE,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "conv_dim": (8,) * 7,
}


@pytest.fixture(scope="module")
def reference():
    from transformers import Wav2Vec2Config, Wav2Vec2ForAudioFrameClassification

    torch.manual_seed(0)
    return Wav2Vec2ForAudioFrameClassification(Wav2Vec2Config(**TINY, num_labels=1)).eval()


@pytest.fixture
def folder(reference, tmp_path):
    """Saved as the published one is: prefixed keys, and the older names for weight norm."""
    renamed = {
        "audio_model."
        + key.replace("parametrizations.weight.original0", "weight_g").replace(
            "parametrizations.weight.original1", "weight_v"
        ): value
        for key, value in reference.state_dict().items()
    }
    save_file(renamed, tmp_path / "model.safetensors")
    reference.config.to_json_file(tmp_path / "config.json")
    return tmp_path


@pytest.fixture
def noise(tmp_path):
    samples = np.random.default_rng(0).uniform(-0.25, 0.25, 11 * 16_000).astype(np.float32)
    soundfile.write(tmp_path / "noise.wav", samples, 16_000, "FLOAT")
    return tmp_path / "noise.wav", samples / np.abs(samples).max()


def test_the_curve_is_the_models_on_overlapping_normalised_windows(reference, folder, noise):
    file, samples = noise
    with torch.no_grad():
        batch = np.stack([samples[:112_000], np.pad(samples[80_000:], (0, 16_000))])
        first, second = reference(torch.from_numpy(batch)).logits[..., 0].sigmoid().numpy()
    first, second = np.r_[first[0], first], np.r_[second[0], second]
    expected = np.r_[first[:250], np.maximum(first[250:], second[:100]), second[100:300]]
    curve = make_segmenter("omine", model=folder).analyse(file).probability
    np.testing.assert_allclose(curve, expected, atol=1e-5)


def test_it_loads_from_the_hub(folder, noise, monkeypatch):
    asked = []
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(
        huggingface_hub,
        "hf_hub_download",
        lambda *names, **_: asked.append(names) or folder / "model.safetensors",
    )
    (folder / "config.json").unlink()
    monkeypatch.setattr(omine, "LARGE", TINY)
    segmenter = make_segmenter("omine")
    assert segmenter.downloads() == [omine.PUBLISHED]
    assert len(segmenter.analyse(noise[0]).probability) == 550
    assert asked == [("omine-me/LaughterSegmentation", "model.safetensors")]


def test_the_published_architecture_has_the_published_size():
    with torch.device("meta"):
        weights = sum(each.numel() for each in omine.build_network().parameters())
    assert round(4 * weights / 1e9, 2) == 1.26


def test_quiet_stretches_are_raised_with_fades():
    # Loud, then 200 ms too short to count, loud, a quiet second, loud.
    power = np.repeat([1, 0, 1, 0, 1], [100, 200, 100, 1000, 100]).astype(float)
    gain = omine.quiet_gain(power)
    assert set(gain[:401]) == set(gain[1399:]) == {1}
    assert set(gain[549:1251]) == {5}
    assert gain[475] == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize("seconds", [0.1, 8])
def test_silence_and_scraps_give_no_laughs(folder, seconds):
    soundfile.write(folder / "a.wav", np.zeros(int(seconds * 16_000)), 16_000)
    assert make_segmenter("omine", model=folder).analyse(folder / "a.wav").laughs() == []


def test_another_file_is_refused(folder):
    file, segmenter = folder / "model.safetensors", make_segmenter("omine", model=folder)
    weights = {key: value.clone() for key, value in load_file(file).items()}
    del weights["audio_model.classifier.bias"]
    save_file(weights, file)
    with pytest.raises(LaughvizError, match=r"has no classifier\.bias"):
        segmenter.load()
    file.write_text("not tensors")
    with pytest.raises(LaughvizError, match="does not load as Omine's model"):
        segmenter.load()
    file.unlink()
    with pytest.raises(LaughvizError, match="is not a file"):
        segmenter.load()
