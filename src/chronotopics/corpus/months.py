"""The names of months and weekdays in other languages, from dateparser's tables.

Its parser tries language after language on every cell, which takes seconds for a column that holds no dates.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from dateutil import parser

_N_LANGUAGES = 50  # the commonest; the rest add mostly short words that would be taken for months by chance
_MONTHS = [names[-1].lower() for names in parser.parserinfo.MONTHS]
_WEEKDAYS = [names[-1].lower() for names in parser.parserinfo.WEEKDAYS]
_ENGLISH = parser.parserinfo()
_OURS = re.compile(
    r"spr(?:ing)?|sum(?:mer)?|autumn|fall?|win(?:ter)?|to|the|[a-z]|(?:[ecmp][sd]|bs|js|[ce]es?)t|msk|gmt|utc"
)
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0965\u0981-\u09e5\u0e31-\u0e4e])+")  # with the vowel signs
_IDLE = re.compile(r"\bd['’]|[º°]")  # as in 11 d'octubre and 1º de maio
_MOST_WORDS = 6


@cache
def _languages() -> list[dict[str, str]]:
    """For each language, its words for parts of a date in English; "" for those that say nothing."""
    from dateparser.data import language_order
    from dateparser.languages.loader import default_loader

    tables = []
    for locale in default_loader.get_locales(languages=language_order[:_N_LANGUAGES]):
        info = locale.info
        idle = [word for key in ("skip", "pertain", "year", *_WEEKDAYS) for word in info.get(key, [])]
        table = {word: "" for phrase in idle for word in _WORD.findall(phrase.lower())}
        for month in _MONTHS:
            # Catalan has "de març" and "d’abril". Names such as "tháng 3" hold a number, and are no use.
            names = [_WORD.findall(name.lower()) for name in info[month] if not re.search(r"\d", name)]
            table |= {word: "" for *small, _ in filter(None, names) for word in small if word not in table}
            table |= {words[-1]: month for words in names if words}
        tables.append(table)
    return tables


def _is_english(word: str) -> bool:
    meanings = (_ENGLISH.month(word), _ENGLISH.weekday(word), _ENGLISH.ampm(word))
    return any(m is not None for m in meanings) or _ENGLISH.jump(word) or bool(_OURS.fullmatch(word))


def in_english(texts: Iterable[str]) -> dict[str, str]:
    """The dates among `texts` that one language explains, in English.

    The language that explains most of them comes first: listopad is November in Polish and October in Croatian.
    """
    words = {}
    for text in texts:
        if len(text) < 80 and re.search(r"\d\d", text):
            found = frozenset(_WORD.findall(_IDLE.sub(" ", text.lower())))
            if len(found) <= _MOST_WORDS and (foreign := frozenset(w for w in found if not _is_english(w))):
                words[text] = foreign
    knowing = {
        foreign: [n for n, table in enumerate(_languages()) if foreign <= table.keys()]
        for foreign in set(words.values())
    }
    votes = Counter(n for languages in knowing.values() for n in languages)

    def translated(text: str) -> str:
        table = _languages()[max(knowing[words[text]], key=votes.__getitem__)]
        return _WORD.sub(
            lambda w: f" {table[w[0]]} " if w[0] in table else w[0], _IDLE.sub(" ", text.lower())
        ).strip()

    return {text: translated(text) for text, foreign in words.items() if knowing[foreign]}
