"""The breaks that are built into a model, as a table that is stored with it."""

from chronotopics.fitted.bundle import Fitted
from chronotopics.temporal.steps import Break


def stored_breaks(fitted: Fitted) -> list[Break]:
    if "breaks" not in fitted.tables:
        return []
    rows = fitted.tables["breaks"][["topic", "period_number", "kind"]].to_numpy()
    return [Break(int(topic), int(period), kind == "wording") for topic, period, kind in rows]
