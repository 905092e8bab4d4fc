"""BERTopic: clusters of sentence embeddings. It reads the text, and never sees the times."""

import json

import numpy as np
import torch
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans

from chronotopics.benchmarks.clock import Clock, static
from chronotopics.benchmarks.corpora import TEXTS
from chronotopics.benchmarks.solvers import Task

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMOOTHING = 0.1


def clusters(task: Task, clock: Clock) -> None:
    """Its own word weights are not probabilities, so a topic is scored as its cluster's smoothed word counts."""
    torch.set_num_threads(task.cores)
    texts, counts = json.loads(task.data.with_name(TEXTS).read_text("utf-8")), task.sample().counts
    encoder = SentenceTransformer(ENCODER, device="cpu")
    if task.options["clusters"] == "k-means":
        model = BERTopic(hdbscan_model=KMeans(task.n_topics, n_init=10, random_state=0))
    else:
        model = BERTopic(nr_topics=task.n_topics + 1)  # it counts the outliers as a topic
    model.umap_model.set_params(random_state=0)
    clock.start()
    embeddings = encoder.encode(texts)
    found = model.fit_transform(texts, embeddings)[0]
    if -1 in found:
        found = model.reduce_outliers(texts, found, strategy="embeddings", embeddings=embeddings)
    members = np.equal.outer(found, np.unique(found)).astype(float)
    clock.mixtures = lambda: members
    clock.step(1, lambda: static(members.T @ counts + SMOOTHING), last=True)
