"""A sentence encoder in the layout of sentence-transformers. None of the files that are read can hold code."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.corpus.download import sha256_of
from chronotopics.corpus.meaning import SUGGESTED
from chronotopics.corpus.meaning.cache import cached_vectors
from chronotopics.errors import ChronotopicsError
from chronotopics.progress import log
from chronotopics.threads import all_in_threads

TOKENS_AT_ONCE = 1024
USUAL_WINDOW = 256  # for a model that does not state its own
_POOLING, _WINDOW = "1_Pooling/config.json", "sentence_bert_config.json"
_SMALL_FILES = ("config.json", "tokenizer.json", "modules.json", _POOLING, _WINDOW)
_WEIGHTS = ("onnx/model.onnx", "model.onnx", "model.safetensors")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = "An encoder needs an extra. Run: pip install 'chronotopics[encoder]'"
        if error.name in ("torch", "transformers"):
            advice = (
                f"{name} has no ONNX export, so it needs PyTorch. Run: pip install 'chronotopics[torch-encoder]', "
                f"or choose a model that has one, such as {SUGGESTED}."
            )
        raise ChronotopicsError(advice) from None
    except (ChronotopicsError, MemoryError):
        raise
    except Exception as error:  # the hub, the tokenizer and the runtime each have their own
        cause = str(error).strip().partition("\n")[0][:200]
        raise ChronotopicsError(
            f"The encoder {name} cannot be fetched or loaded ({type(error).__name__}: {cause}). "
            f"Give a model's folder, or a Hugging Face name such as {SUGGESTED}."
        ) from error


@contextmanager
def _quiet_hub() -> Iterator[None]:
    """It would draw its bars even for files that it has."""
    from huggingface_hub import utils

    were_off = utils.are_progress_bars_disabled()
    utils.disable_progress_bars()
    try:
        yield
    finally:
        if not were_off:
            utils.enable_progress_bars()


def _find(name: str, revision: str | None) -> tuple[Path, str]:
    """The encoder's folder, and its revision."""
    with _explained(name):
        if (folder := Path(name)).is_absolute() or name.startswith("."):
            sums = [sha256_of(folder / each) for each in _SMALL_FILES + _WEIGHTS if (folder / each).exists()]
            if not sums:
                raise FileNotFoundError("no such folder, or it holds no model")
            return folder, hashlib.sha256(" ".join(sums).encode()).hexdigest()
        from huggingface_hub import snapshot_download

        if revision is None:
            log.info("Fetching the encoder %s", name)
        for weights in _WEIGHTS:  # a repository may hold the same model in many forms
            with _quiet_hub():
                wanted = [*_SMALL_FILES, weights]
                folder = Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
            if (folder / weights).exists():
                break
        return folder, folder.name


def _by_onnx(weights: Path) -> Callable[[Ints], Floats]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches side by side scale better
    session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])

    def states(ids: Ints) -> Any:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {each.name: given[each.name] for each in session.get_inputs()})[0]

    return states


def _by_torch(folder: Path) -> Callable[[Ints], Floats]:
    import torch
    from transformers import AutoModel
    from transformers.utils import logging

    torch.set_num_threads(1)
    logging.disable_progress_bar()
    model = AutoModel.from_pretrained(folder, use_safetensors=True, trust_remote_code=False)
    model = model.float().requires_grad_(False)
    return lambda ids: model(torch.from_numpy(ids))[0].numpy()


@dataclass(frozen=True)
class Encoder:
    name: str  # on Hugging Face, or a folder
    revision: str  # the commit there, or a checksum of the folder's files

    @classmethod
    def open(cls, name: str | Path) -> Self:
        """Fetch it and try it, so that a fault shows before any long work."""
        folder = Path(name).expanduser()
        name = str(folder.resolve() if name and folder.is_dir() else name)
        encoder = cls(name, _find(name, None)[1])
        encoder.encode(["a"])
        return encoder

    @cached_property
    def folder(self) -> Path:
        folder, found = _find(self.name, self.revision)
        if found != self.revision:
            raise ChronotopicsError(
                f"{self.name} holds another encoder than the one that the model was fitted with. "
                "Put that one back, or fit the model again."
            )
        return folder

    def vectors(self, texts: Sequence[str], n_threads: int = 1) -> Floats:
        """`encode`, for the texts that it has never seen. If there are none, it is not even loaded."""
        return cached_vectors(partial(self.encode, n_threads=n_threads), self.revision, texts)

    def _json(self, file: str) -> Any:
        return json.loads((self.folder / file).read_bytes()) if (self.folder / file).exists() else {}

    def _unsupported(self, what: str) -> ChronotopicsError:
        return ChronotopicsError(
            f"The encoder {self.name} {what}. Choose another, such as {SUGGESTED}, or give its vectors as embeddings=."
        )

    @cached_property
    def _pools_by_mean(self) -> bool:
        """Or else by the first token."""
        steps = {each["type"].rpartition(".")[2] for each in self._json("modules.json")}
        pooling = self._json(_POOLING)
        modes = {key.split("_")[2] for key, on in pooling.items() if key.startswith("pooling_mode_") and on}
        modes = modes or {pooling.get("pooling_mode", "mean")}
        if (
            others := steps - {"Transformer", "Pooling", "Normalize"}
            or modes - {"mean", "cls"}
            or len(modes) > 1
        ):
            raise self._unsupported(f"has a step that is not supported ({others})")
        return "mean" in modes

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        stored = json.loads((self.folder / "tokenizer.json").read_bytes())
        tokenizer = Tokenizer.from_str(json.dumps(stored | {"padding": None, "truncation": None}))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from version 1

    @cached_property
    def _states(self) -> Callable[[Ints], Floats]:
        """From token ids to the last layer. PyTorch is far heavier, so it is only for want of an ONNX export."""
        weights = next((self.folder / each for each in _WEIGHTS if (self.folder / each).exists()), None)
        if weights is None:
            raise self._unsupported(f"has none of {', '.join(_WEIGHTS)}")
        return _by_onnx(weights) if weights.suffix == ".onnx" else _by_torch(self.folder)

    def _windows(self, texts: Sequence[str]) -> Iterator[tuple[int, list[int]]]:
        """Each text's number, with each of the even pieces that the model can take, between its special tokens."""
        marked, bare = (self._tokenizer.encode("a", add_special_tokens=each).ids for each in (True, False))
        first = marked.index(bare[0])
        before, after = marked[:first], marked[first + len(bare) :]
        most = self._json("config.json").get("max_position_embeddings", USUAL_WINDOW)
        room = (self._json(_WINDOW).get("max_seq_length") or min(most, USUAL_WINDOW)) - len(before + after)
        for row, each in enumerate(self._tokenizer.encode_batch(list(texts), add_special_tokens=False)):
            ids = each.ids or bare
            for piece in np.array_split(ids, -(-len(ids) // room)):
                yield row, before + piece.tolist() + after

    def _pooled(self, windows: list[list[int]]) -> Floats:
        states = self._states(np.array(windows, np.int64))
        return np.asarray(states.mean(1) if self._pools_by_mean else states[:, 0])

    def encode(self, texts: Sequence[str], n_threads: int = 1) -> Floats:
        """(n_texts, width), of length 1. A long text is the mean of its windows.

        A batch has windows of one length, so nothing is padded.
        """
        with _explained(self.name):
            _ = self._states, self._pools_by_mean  # before the threads need them
            windows, batches = sorted(self._windows(texts), key=lambda each: len(each[1])), []
            for length, alike in groupby((window for _, window in windows), len):
                same, size = list(alike), max(TOKENS_AT_ONCE // length, 1)
                batches += [same[start : start + size] for start in range(0, len(same), size)]
            found = np.concatenate(all_in_threads(self._pooled, batches, n_threads))
        vectors = np.zeros((len(texts), found.shape[1]), np.float32)
        np.add.at(vectors, [row for row, _ in windows], found)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
