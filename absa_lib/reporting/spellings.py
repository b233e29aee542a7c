"""One name for the spellings of an aspect."""

import re
from collections import Counter
from unicodedata import normalize

import inflect

_ENGLISH = inflect.engine()


def merge_variants(counts: Counter[str]) -> dict[str, str]:
    """Each spelling's name: the commonest of its variants, in its commonest letter case.

    Variants differ in letter case, number, spaces or hyphens.

    >>> merge_variants(Counter({"Seats": 1, "seats": 2, "seat": 2}))
    {'Seats': 'seats', 'seats': 'seats', 'seat': 'seats'}
    """
    written = {_key(spelling) for spelling in counts}
    groups: dict[str, Counter[str]] = {}
    for spelling, count in counts.items():
        # Only where the singular was written too, so that "glass" does not become "glas".
        singular = _key(_singular(spelling))
        groups.setdefault(singular if singular in written else _key(spelling), Counter())[
            spelling
        ] = count
    names = {
        spelling: name for group in groups.values() for spelling, name in _named(group).items()
    }
    return {spelling: names[spelling] for spelling in counts}


def _named(group: Counter[str]) -> dict[str, str]:
    any_case = Counter(spelling.lower() for spelling in group.elements())
    name = max(group, key=lambda s: (any_case[s.lower()], s.islower(), group[s]))
    return dict.fromkeys(group, name)


def _singular(term: str) -> str:
    return re.sub(
        r"[a-z]{3,}$", lambda noun: _ENGLISH.singular_noun(noun[0]) or noun[0], term.lower()
    )


def _key(term: str) -> str:
    return re.sub(r"[\s\-]", "", normalize("NFC", term).casefold().replace("’", "'"))
