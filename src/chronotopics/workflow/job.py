"""A job's arguments: `STEP SETTINGS LOG THREADS --name PATH... --name PATH...`."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    step: str
    settings: dict[str, Any]
    log: Path
    threads: int
    arguments: dict[str, list[str]]

    @classmethod
    def parse(cls, words: list[str]) -> "Job":
        step, settings, log, threads, *rest = words
        arguments: dict[str, list[str]] = {}
        values: list[str] = []
        for word in rest:
            if word.startswith("--"):
                values = arguments[word[2:]] = []
            elif word:
                values.append(word)
        return cls(step, json.loads(settings), Path(log), int(threads), arguments)

    @property
    def force(self) -> bool:
        """No param of a rule, since taking it away again must not rebuild anything."""
        return os.environ.get("CHRONOTOPICS_FORCE") == "True"

    def text(self, name: str) -> str:
        return self.arguments[name][0]

    def path(self, name: str) -> Path:
        return Path(self.text(name))

    def paths(self, name: str) -> list[Path]:
        """Possibly none."""
        return [Path(value) for value in self.arguments.get(name, [])]
