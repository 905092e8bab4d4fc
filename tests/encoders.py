"""A tiny encoder, and short texts whose subjects it knows but whose words seldom meet."""

import json

import numpy as np
import pandas as pd

SUBJECTS = ["sea", "farm", "war", "bank"]
SYLLABLES = [a + b for a in "bdfgklmnprst" for b in "aiou"]
WORDS = np.array([[subject + each for each in SYLLABLES] for subject in SUBJECTS])


def write_encoder(folder, words=WORDS, seed=0, window=12, n_languages=1):
    """A token's state is its subject's direction and some noise. `words` has a row for each subject.

    A row is the same words in each of `n_languages`, and translations have the same state.
    """
    from onnx import TensorProto, helper, numpy_helper, save

    rng, (n_subjects, n_words) = np.random.default_rng(seed), words.shape
    noise = np.tile(rng.normal(0, 0.3, (n_subjects, n_words // n_languages, 16)), (1, n_languages, 1))
    states = np.repeat(np.eye(n_subjects, 16), n_words, axis=0) + noise.reshape(-1, 16)
    states = np.vstack([np.full((3, 16), 0.01), states]).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["states", "input_ids"], ["last"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "length"])],
        [helper.make_tensor_value_info("last", TensorProto.FLOAT, ["batch", "length", 16])],
        [numpy_helper.from_array(states, "states")],
    )
    folder.mkdir(exist_ok=True)
    save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]),
        folder / "model.onnx",
    )
    vocabulary = {word: id for id, word in enumerate(["[UNK]", "[CLS]", "[SEP]", *words.ravel()])}
    tokenizer = {
        "version": "1.0",
        "truncation": {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0},
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": window}))
    return states


def titles(n=800, seed=0, years=(2000, 2010)):
    """A title's words come from one of its subject's twelve themes, so words alone cannot join the themes."""
    rng = np.random.default_rng(seed)
    subjects, themes = rng.integers(len(SUBJECTS), size=n), rng.integers(12, size=(n, 1))
    texts = map(" ".join, WORDS[subjects[:, None], 4 * themes + rng.integers(4, size=(n, 5))])
    return pd.DataFrame({"text": texts, "year": rng.integers(*years, n), "subject": subjects})
