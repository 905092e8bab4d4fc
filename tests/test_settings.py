from pathlib import Path

import pytest
import yaml

from chronotopics import ChronotopicsError
from chronotopics.config import WorkflowConfig
from chronotopics.settings import validate


def test_config_yaml_lists_every_setting_at_its_default():
    written = yaml.safe_load((Path(__file__).parents[1] / "config.yaml").read_text("utf-8"))
    assert written.keys() == WorkflowConfig.model_fields.keys()
    assert validate(WorkflowConfig, written).model_dump() == WorkflowConfig().model_dump()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"n_topcs": 5}, "Unknown setting 'n_topcs'. Did you mean 'n_topics'?"),
        ({"n_topics": 0}, "n_topics is 0: .*greater than or equal to 1"),
        ({"kernel": "gauss"}, "kernel is 'gauss': should be 'rbf', 'matern' or 'brownian'"),
        ({"length_scale": -1}, "length_scale is -1: should be 'auto', or should be greater than 0"),
        ({"alpha0": float("nan")}, "alpha0 is nan"),
        ({"run": "../elsewhere"}, "run is '../elsewhere': use letters"),
        ({"run": "dataset"}, "uses that folder itself"),
    ],
)
def test_a_bad_setting_gets_one_sentence(values, message):
    with pytest.raises(ChronotopicsError, match=message) as caught:
        validate(WorkflowConfig, values)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("corpus", "name"),
    [
        ("sotu", "sotu"),
        ("in/My {news}.jsonl.gz", "My-news"),
        ("sotu.csv", "sotu-corpus"),
        ("v1.2.csv", "v1.2"),
    ],
)
def test_each_corpus_gets_a_safe_folder_of_its_own(corpus, name):
    assert WorkflowConfig(corpus=corpus).corpus_name == name
