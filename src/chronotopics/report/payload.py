"""The data that the page holds. Its size is capped, whatever the number of documents."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.corpus.rows import OUR_COLUMNS
from chronotopics.model import tables
from chronotopics.model.documents import BACKGROUND, model_columns, topic_columns
from chronotopics.model.fitted import Fitted
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.topics import TopicModel
from chronotopics.report.answers import CURVE_GROUPS, tables_payload
from chronotopics.report.certainty import certainty_payload
from chronotopics.report.counts import counts_payload
from chronotopics.report.disclosure import disclosure_of, shareable
from chronotopics.report.eras import dormancy, eras, first_uses
from chronotopics.report.methods import METHOD_NAMES, methods_paragraph
from chronotopics.report.packing import pack_floats, pack_json, records
from chronotopics.report.subtopics import subtopics_payload
from chronotopics.report.wordings import Wording, wordings
from chronotopics.report.words import word_payload
from chronotopics.temporal.prevalence import smooth_prevalence

TOP_WORDS = 10
MAX_ITERATE_VALUES = 500_000  # for each method
FIELD_CHARACTERS = 80
MAX_TYPICAL_SOURCES = 30_000
_NOT_ABOUT_THE_SOURCE = {"doc_id", "source_id", "time", "period", "main_topic", "n_tokens", BACKGROUND}


def _time(fitted: Fitted) -> dict[str, Any]:
    model, unit = fitted.model, fitted.axis.unit if fitted.axis else "unit"
    periods, observed = fitted.describe_periods(model.span), model.periods - model.periods[0]
    n_docs, counts = np.zeros(len(periods), np.int64), np.zeros(model.prevalence.shape)
    n_docs[observed], counts[observed] = model.period_documents, model.period_counts
    tokens = counts.sum(1)
    return {
        "unit": "period" if unit == "unit" else unit,
        "labels": periods["period"].tolist(),
        "positions": periods["position"].iloc[[0, -1]].tolist(),
        "knots": (model.knots - model.periods[0]).tolist(),
        "documents": n_docs.tolist(),
        "tokens": pack_floats(tokens),
        "raw": pack_floats(counts.T / np.where(tokens > 0, tokens, np.nan)),
        "smooth": pack_floats(model.prevalence.T),
        "dormant": pack_floats(dormancy(fitted).T.astype(float)),
    }


def _background(fitted: Fitted) -> dict[str, Any] | None:
    """Its share of all the tokens, smoothed as a topic's is, and its words through time."""
    if not (model := fitted.model).has_background:
        return None
    tokens = np.column_stack([model.period_tokens[:, -1], model.period_counts.sum(1)])
    smooth = smooth_prevalence(
        model.periods, tokens, model.period_documents, model.span, fitted.settings.kernel
    )
    rows = records(tables.background(fitted)[["period", "share", "words", "typical"]])
    return {"share": model.background_share, "smooth": pack_floats(smooth[:, 0]), "rows": pack_json(rows)}


def _iterations(model: TopicModel) -> dict[str, Any]:
    """In the page, max(colouring @ vectors, 0) is a word's probability: each column is scaled to make it so.

    A vector's `leaders` are its own best words in the end, since the fitted topics may have little to do with it.
    """
    diagnostics, methods, drawn = model.diagnostics, {}, set()
    for method, iterates in diagnostics.iterates.items():
        n_frames = min(len(iterates), max(MAX_ITERATE_VALUES // iterates[0].size, 2))
        kept = np.linspace(0, len(iterates) - 1, n_frames).round().astype(int)
        masses = np.array([np.maximum(diagnostics.colouring @ each, 0).sum(0) for each in iterates[kept]])
        scaled = iterates[kept] / np.where(masses > 0, masses, np.inf)[:, None]
        leaders = np.argsort(-diagnostics.colouring @ iterates[-1], axis=0, kind="stable")[:TOP_WORDS].T
        drawn.update(leaders.ravel().tolist())
        methods[method] = {
            "leaders": leaders.tolist(),
            "steps": np.nan_to_num(diagnostics.curves[method][kept]).tolist(),
            "vectors": pack_floats(scaled.swapaxes(1, 2)),
        }
    ids = sorted(drawn)
    return {"ids": ids, "colouring": pack_floats(diagnostics.colouring[ids]), "methods": methods}


def _text(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    if np.ndim(value) == 0 and pd.isna(value):
        return ""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return text if len(text) <= FIELD_CHARACTERS else text[:FIELD_CHARACTERS] + "…"


def _typical_sources(fitted: Fitted, period_of: Mapping[str, int]) -> dict[str, list[tuple[str, float]]]:
    """By "topic period", the sources of the most typical documents, with the topic's share of each."""
    found: dict[str, list[tuple[str, float]]] = {}
    if (table := fitted.tables.get("typical_documents")) is not None:
        best = table.sort_values(["rank", "typicality"], ascending=[True, False]).head(MAX_TYPICAL_SOURCES)
        for row in best.drop_duplicates(["topic", "period", "source_id"]).to_dict("records"):
            key = f"{row['topic']} {period_of.get(row['period'], 0)}"
            found.setdefault(key, []).append((_text(row["source_id"]), round(float(row["share"]), 3)))
    return found


def _passages(fitted: Fitted, labels: list[str]) -> dict[str, Any] | None:
    passages, documents = fitted.tables.get("passages"), fitted.tables.get("documents")
    if passages is None or passages.empty:
        return None
    shares, mixtures, fields = topic_columns(fitted.model.n_topics), None, pd.DataFrame(index=passages.index)
    if documents is not None:
        rows = documents.drop_duplicates("doc_id").set_index("doc_id").reindex(passages["doc_id"])
        mixtures = pack_floats(rows.reindex(columns=[*shares, BACKGROUND]).to_numpy())
        fields = rows.drop(columns=[*shares, *_NOT_ABOUT_THE_SOURCE], errors="ignore")
    period_of, items = {label: index for index, label in enumerate(labels)}, []
    for passage, values in zip(passages.to_dict("records"), fields.astype(object).to_numpy(), strict=True):
        about = dict(zip(map(str, fields.columns), map(_text, values), strict=True))
        first, last = about.pop("first_paragraph", ""), about.pop("last_paragraph", "")
        source, time = _text(passage["source_id"]), _text(passage["time"])
        items.append(
            {
                "id": str(passage["doc_id"]),
                "topic": int(passage["topic"]),
                "period": period_of.get(passage["period"], 0),
                "share": round(float(passage["share"]), 5),
                "typicality": round(float(passage["typicality"]), 5),
                "source": source,
                "time": time,
                "paragraphs": first if first == last else f"{first}–{last}",
                "fields": [pair for pair in about.items() if pair[1] not in ("", source, time)],
                "text": passage["text"],
            }
        )
    return {
        "items": pack_json(items),
        "mixtures": mixtures,
        "typical": pack_json(_typical_sources(fitted, period_of)),
    }


def _bylines(fitted: Fitted) -> list[tuple[str, str]]:
    """Each source that an answer or a subtopic quotes, with the first thing that its columns say of it."""
    quoted = [table["source_id"] for name, table in fitted.tables.items() if name.endswith("_passages")]
    if not quoted or "documents" not in fitted.tables:
        return []
    rows = fitted.tables["documents"].drop_duplicates("source_id")
    rows = rows[rows["source_id"].isin(pd.concat(quoted))]
    ours = {*OUR_COLUMNS, *model_columns(fitted.model.n_topics)}
    own, bylines = [name for name in rows if name not in ours], []
    for row in rows.to_dict("records"):
        said = {"", *(_text(row[name]) for name in ("source_id", "time", "period"))}
        texts = (_text(row[name]) for name in own)
        bylines.append((str(row["source_id"]), next((text for text in texts if text not in said), "")))
    return bylines


def _quality(fitted: Fitted) -> dict[str, Any]:
    diagnostics = fitted.model.diagnostics
    return {
        "spectrum": pack_floats(diagnostics.spectrum),
        "nWhitened": diagnostics.colouring.shape[1],
        "residual": float(np.nan_to_num(diagnostics.residual)),
        "clippedMass": float(np.nan_to_num(diagnostics.clipped_mass)),
        "curves": {
            name: rows[np.isfinite(rows).all(1)].tolist() for name, rows in diagnostics.curves.items()
        },
        "method": fitted.settings.method,
        "usesAlgorithm1": fitted.settings.runs_algorithm1,
        "methodNames": METHOD_NAMES,
        "notes": diagnostics.notes,
        "methods": methods_paragraph(fitted),
    }


def _wording(era: Wording) -> dict[str, Any]:
    place = {"start": era.start, "stop": era.stop, "label": era.label}
    return place | {"name": era.name, "isMain": era.is_main, "isOtherSubject": era.is_other_subject}


def title_of(fitted: Fitted) -> str:
    return str(fitted.details.get("title") or "Topics")


def build_payload(fitted: Fitted, passages: bool, columns: str | Sequence[str] = ()) -> dict[str, Any]:
    shown = shareable(fitted, disclosure_of(fitted, passages, columns))
    model, time, summary = fitted.model, _time(fitted), tables.topics(fitted)
    top_ids = np.argsort(-model.average_topics, axis=1, kind="stable")[:, :TOP_WORDS]
    since, lives = first_uses(fitted), records(summary.filter(regex="^(peak|born|died)"))
    words, named_eras = word_payload(model, top_ids.ravel()), wordings(fitted)
    return {
        "title": title_of(fitted),
        "credit": str(fitted.details.get("credit") or ""),
        "fingerprint": hashlib.sha256(model.weights.tobytes()).hexdigest()[:16],
        "identity": topics_fingerprint(model),
        "nDocs": int(fitted.details.get("n_docs", model.period_documents.sum())),
        "nSources": int(fitted.details.get("n_sources", 0)),
        "nTokens": int(fitted.details.get("n_tokens", model.period_tokens.sum())),
        "vocabulary": fitted.words,
        "topics": [
            {
                "id": topic,
                "label": summary["label"][topic],
                "name": fitted.names.get(topic, ""),
                "share": float(model.weights[topic]),
                "life": lives[topic],
                "wordIds": ids.tolist(),
                "seeds": [
                    word
                    for each in fitted.subjects.values()
                    if each["topic"] == topic
                    for word in each["words"]
                ],
                "wordings": [_wording(era) for era in named_eras[topic]],
            }
            for topic, ids in enumerate(top_ids)
        ],
        "time": time,
        "background": _background(fitted),
        "subtopics": subtopics_payload(fitted),
        "eras": [
            {
                "start": era.start,
                "stop": era.stop,
                "label": era.label,
                "hasDocuments": era.has_documents,
                "wordIds": [
                    [] if asleep or not era.has_documents else ids
                    for asleep, ids in zip(era.dormant, era.word_ids, strict=True)
                ],
            }
            for era in eras(fitted, TOP_WORDS)
        ],
        "words": words | {"firstUse": pack_json(since.tolist())},
        # The counts of a period with one document are that document's words.
        "wordCounts": counts_payload(fitted, np.array(words["searchable"]["ids"])) if passages else None,
        "curveGroups": CURVE_GROUPS,
        "iterations": _iterations(model),
        "passages": _passages(shown, time["labels"]),
        "bylines": pack_json(_bylines(shown)),
        "quality": _quality(replace(fitted, preprocessing=shown.preprocessing)),
        "certainty": certainty_payload(fitted, summary),
        "tables": tables_payload(shown, passages),
    }
