import json
import stat
import sys

import numpy as np
import pytest
from encoders import WORDS, titles, write_encoder

from chronotopics import ChronotopicsError
from chronotopics.corpus.meaning import SUGGESTED, cache
from chronotopics.corpus.meaning.encoder import Encoder
from chronotopics.corpus.meaning.space import unit


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CHRONOTOPICS_CACHE", str(tmp_path / "cache"))
    write_encoder(tmp_path / "encoder")
    return tmp_path / "encoder"


def test_a_long_text_is_the_mean_of_all_its_windows(folder):
    states, ids = write_encoder(folder), np.arange(3, 33)
    found = Encoder.open(folder).encode([" ".join(WORDS.ravel()[ids - 3]), WORDS[1, 0], ""], n_threads=2)
    expected = [
        states[[*ids, 1, 2, 1, 2, 1, 2]].sum(0),
        states[[1, 3 + WORDS.shape[1], 2]].sum(0),
        states[:3].sum(0),
    ]
    np.testing.assert_allclose(found, unit(np.array(expected)), atol=1e-6)


def test_only_new_texts_are_encoded_even_after_a_kill(folder, monkeypatch):
    encoder, texts, seen = Encoder.open(folder), list(dict.fromkeys(titles(60)["text"])), []
    monkeypatch.setattr(cache, "CHARACTERS_A_FILE", 400)

    def encode(some):
        if len(seen) == 2:
            seen.append([])
            raise KeyboardInterrupt
        seen.append(some)
        return encoder.encode(some)

    with pytest.raises(KeyboardInterrupt):
        cache.cached_vectors(encode, "one", texts)
    again = [*texts[::-1], texts[0]]
    np.testing.assert_allclose(cache.cached_vectors(encode, "one", again), encoder.encode(again), atol=1e-6)
    assert sorted(text for some in seen for text in some) == sorted(texts)


def test_the_cache_is_private_and_survives_damage(folder):
    encoder = Encoder.open(folder)
    first, kept = encoder.vectors(["seaba"]), cache.cache_folder(encoder.revision)
    assert sys.platform == "win32" or stat.S_IMODE(kept.stat().st_mode) == 0o700
    (file,) = kept.glob("*.parquet")
    file.write_bytes(file.read_bytes()[:100])
    np.testing.assert_array_equal(encoder.vectors(["seaba"]), first)


def test_a_folder_that_changed_is_another_encoder(folder):
    before = Encoder.open(folder)
    write_encoder(folder, seed=1)
    assert Encoder.open(folder).revision != before.revision
    with pytest.raises(ChronotopicsError, match="holds another encoder"):
        Encoder(before.name, before.revision).vectors(["seaba"])


@pytest.mark.parametrize(
    ("file", "contents", "message"),
    [
        ("model.onnx", None, "has none of"),
        ("model.onnx", "text", "cannot be fetched or loaded"),
        ("tokenizer.json", None, "tokenizer.json"),
        ("modules.json", json.dumps([{"type": "custom_code.Step"}]), "not supported"),
    ],
)
def test_a_faulty_folder_says_so(folder, file, contents, message):
    (folder / file).unlink() if contents is None else (folder / file).write_text(contents)
    with pytest.raises(ChronotopicsError, match=message):
        Encoder.open(folder)


@pytest.mark.parametrize(("module", "extra"), [("onnxruntime", r"\[encoder"), ("torch", r"\[torch-encoder")])
def test_a_missing_library_names_its_extra(folder, monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    if module == "torch":
        (folder / "model.onnx").rename(folder / "model.safetensors")
    with pytest.raises(ChronotopicsError, match=extra):
        Encoder.open(folder)


@pytest.mark.slow
@pytest.mark.floors
def test_the_suggested_encoder_is_fetched_and_knows_paraphrases():
    try:
        encoder = Encoder.open(SUGGESTED)
    except ChronotopicsError as error:
        if "LocalEntryNotFoundError" not in str(error):  # the hub is out of reach
            raise
        pytest.skip(str(error))
    seas, ocean, tax = encoder.encode(["rising seas", "the ocean is flooding our coast", "income tax reform"])
    assert seas @ ocean > 0.4 > 0.2 > seas @ tax
    assert len(encoder.revision) == 40
