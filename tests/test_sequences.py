"""Seed, edit, update, analyse and save in any order, always with the file shuffled. Nothing may come apart."""

import json
import tempfile
import warnings
from copy import copy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from letters import dated_letters, misplaced

import chronotopics
from chronotopics import ChronotopicsWarning, analysis
from chronotopics.analysis.study import Study
from chronotopics.report.methods import methods_paragraph

FIRST = dated_letters(range(1903, 1908), 24)
SEEDS = {"Sea": ["ship", "harb*"], "Farms": ["wheat", "barley"]}
PLACES = st.integers(0, 11)  # taken modulo the number of topics


@cache
def first_fit(seeded):
    return chronotopics.fit(FIRST, 4, seeds=SEEDS if seeded else None, period="year", n_jobs=1)


class Sequences(RuleBasedStateMachine):
    """Beside the model, plain lists say what each topic is called and what each document's shares must be."""

    @initialize(seeded=st.booleans())
    def fit(self, seeded):
        self.scratch = tempfile.TemporaryDirectory()
        self.folder, self.model, self.letters = Path(self.scratch.name), copy(first_fit(seeded)), FIRST
        self.names = [*SEEDS, "", ""] if seeded else [""] * 4
        self.subjects = [{name} - {""} for name in self.names]
        self.seeded, self.n_steps, self.told = seeded, 0, []
        self.model.save(self.folder)

    def teardown(self):
        if hasattr(self, "scratch"):
            self.scratch.cleanup()

    def file(self):
        self.n_steps += 1
        return self.letters.sample(frac=1, random_state=self.n_steps).reset_index(drop=True)

    def shares(self):
        """Of each document's whole text."""
        documents = self.model.table("documents")
        background = documents.reindex(columns=["background"], fill_value=0).to_numpy()
        return documents.filter(regex=r"^topic_\d").to_numpy(float) * (1 - background)

    def regroup(self, groups, before):
        self.names = [next(filter(None, (self.names[each] for each in group)), "") for group in groups]
        self.subjects = [set().union(*(self.subjects[each] for each in group)) for group in groups]
        expected = np.column_stack([before[:, group].sum(1) for group in groups])
        np.testing.assert_allclose(self.shares(), expected, atol=1e-4)

    @rule(place=PLACES, name=st.sampled_from(["Trade", "Crème", ""]), by_file=st.booleans())
    def name(self, place, name, by_file):
        topic = place % len(self.names)
        self.names[topic] = name
        if by_file:
            self.save()
            (self.folder / "names.json").write_text(json.dumps(dict(enumerate(self.names))))
            self.model = chronotopics.load(self.folder)
        else:
            self.model = self.model.name_topics({topic: name})

    @precondition(lambda self: len(self.names) > 2)
    @rule(place=PLACES, gap=PLACES)
    def merge(self, place, gap):
        n_topics, before = len(self.names), self.shares()
        pair = [place % n_topics, (place + 1 + gap % (n_topics - 1)) % n_topics]
        self.model = self.model._edited({"merge": [pair]}, self.file())
        self.regroup(
            [pair if each == pair[0] else [each] for each in range(n_topics) if each != pair[1]], before
        )
        self.told.append(f"merged topics {pair[0]}")

    @precondition(lambda self: len(self.names) > 2)
    @rule(place=PLACES)
    def drop(self, place):
        topic, before = place % len(self.names), self.shares()
        self.model = self.model.drop_topics([topic])
        self.regroup([[each] for each in range(len(self.names)) if each != topic], before)
        self.told.append(f"dropped topic {topic}")

    @rule()
    def split_the_largest(self):
        before = self.shares()
        topic = int(before.sum(0).argmax())
        self.model = self.model.split_topic(topic, self.file())
        after = self.shares()
        np.testing.assert_allclose(after[:, topic] + after[:, -1], before[:, topic], atol=1e-4)
        np.testing.assert_allclose(np.delete(after[:, :-1], topic, 1), np.delete(before, topic, 1), atol=1e-4)
        moved = self.subjects_by_topic(len(self.names) + 1)[-1]
        assert not moved or moved < self.subjects[topic]
        self.subjects[topic] -= moved
        self.subjects.append(moved)
        self.names.append(next(iter(moved), ""))
        self.told.append(f"split topic {topic}")

    @rule(year=st.integers(1900, 1910), overlap=st.integers(0, 3))
    def update(self, year, overlap):
        self.n_steps += 1
        batch, before = dated_letters([year], 12, seed=self.n_steps), self.shares()
        self.model.update_text(pd.concat([self.file()[:overlap], batch], ignore_index=True))
        self.letters = pd.concat([self.letters, batch], ignore_index=True)
        np.testing.assert_allclose(self.shares()[: len(before), : before.shape[1]], before, atol=1e-6)
        if self.model.n_topics_ > len(self.names):
            self.names.append("")
            self.subjects.append(set())
        self.told.append(f"added 12 documents ({year})")

    @rule()
    def analyse(self):
        study = Study.of(self.model, self.file())
        assert study.has_fitted_documents
        assert study.documents["ref"].tolist() == self.letters["ref"].tolist()
        assert misplaced(self.model, analysis.find_documents(self.model, self.file(), limit=None)) == 0
        first, second = (analysis.group_differences(self.model, self.file(), by="country") for _ in range(2))
        pd.testing.assert_frame_equal(first, second, atol=1e-5)

    @rule()
    def save(self):
        self.model.save(self.folder)
        self.model = chronotopics.load(self.folder)

    def subjects_by_topic(self, n_topics):
        """Read from the columns that the next pass of EM would be given."""
        columns, words = self.model._state.settings.seed_columns, np.array(self.model.vocabulary_)
        found = [{name for name, own in SEEDS.items() if own[0] in words[each]} for each in columns]
        return found + [set() for _ in range(n_topics - len(found))]

    @invariant()
    def names_and_seeds_are_with_their_topics(self):
        assert self.model.table("topics")["name"].fillna("").tolist() == self.names
        assert self.subjects_by_topic(len(self.names)) == self.subjects

    @invariant()
    def each_document_is_there_once_with_its_own_passages(self):
        documents = self.model.table("documents")
        assert documents["ref"].tolist() == self.letters["ref"].tolist()
        assert documents["source_id"].is_unique
        assert misplaced(self.model) == 0
        for table in map(self.model.table, ("passages", "typical_documents")):
            np.testing.assert_allclose(
                table["share"], self.shares()[table["doc_id"], table["topic"]], atol=1e-4
            )

    @invariant()
    def the_methods_tell_of_every_step(self):
        text = methods_paragraph(self.model._state)
        assert "allocation with 4 topics" in text
        assert ("“Sea” (ship, harb*)" in text) == self.seeded
        for step in self.told:
            assert step in text
            text = text.partition(step)[2]


@pytest.mark.parametrize("n_sequences", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_any_sequence_keeps_documents_names_and_seeds_together(n_sequences):
    with warnings.catch_warnings(action="ignore", category=ChronotopicsWarning):
        chosen = settings(max_examples=n_sequences, stateful_step_count=10, phases=[Phase.generate])
        run_state_machine_as_test(Sequences, settings=chosen)
