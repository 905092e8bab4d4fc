"""What a program can rely on, read off the installed package. Run it at a release to record that release."""

import inspect
import json
import pkgutil
import re
import sys
from importlib import import_module
from pathlib import Path

import typer
from pydantic import BaseModel

from chronotopics.cli.app import app
from chronotopics.config import WorkflowConfig

SHOWN = ("correlated.MatrixNormal", "publish.settings.ReleaseSettings", "recommend.read_ratings")


def public_names(checkout):
    names = set(SHOWN)
    for package in ("", "corpus.", "corpus.sources.", "analysis.", "correlated.", "recommend."):
        names |= {package + name for name in import_module(f"chronotopics.{package}".rstrip(".")).__all__}
    page = (checkout / "docs/papers.md").read_text("utf-8").partition("## The map")[2]
    return sorted(names | set(re.findall(r"`((?:\w+\.)+\w+)`", page)))


def resolve(name):
    module, _, attribute = f"chronotopics.{name}".rpartition(".")
    return pkgutil.resolve_name(f"{module}:{attribute}")


def parameters(function):
    """`name`, or `name=` with a default, and with `*` in front where it can only be given by name."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        "*" * (each.kind is each.KEYWORD_ONLY) + each.name + "=" * (each.default is not each.empty)
        for each in found
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    ]


def signatures(name):
    thing = resolve(name)
    found = {name: parameters(thing)}
    for owner in getattr(thing, "__mro__", ()):
        if owner.__module__.startswith("chronotopics"):
            for member in vars(owner):
                if not member.startswith(("_", "model_", "set_")) and hasattr(thing, member):
                    found[f"{name}.{member}"] = parameters(getattr(thing, member))
    return found


def flags():
    root = typer.main.get_command(app)
    return {
        name: sorted(flag for each in command.params for flag in [*each.opts, *each.secondary_opts])
        for name, command in ({"": root} | root.commands).items()
    }


def config_keys(schema=WorkflowConfig, prefix=""):
    for name, field in schema.model_fields.items():
        yield prefix + name
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from config_keys(field.annotation, f"{prefix}{name}.")


if __name__ == "__main__":
    checkout = Path(sys.argv[1])
    rules = "".join(
        path.read_text("utf-8") for path in [checkout / "Snakefile", *checkout.glob("workflow/rules/*")]
    )
    surface = {
        "names": {name: signatures(name) for name in public_names(checkout)},
        "flags": flags(),
        "config": sorted(config_keys()),
        "rules": sorted(re.findall(r"^rule (\w+):", rules, re.M)),
    }
    print(json.dumps(surface, sort_keys=True))
