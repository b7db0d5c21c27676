"""The scales that questionnaires and case notes commonly use, in words."""

import re
from collections.abc import Sequence

from leanfit.data.spelling import tidy


def _opposites(low: str, high: str) -> str:
    """Write a scale from one word to its opposite, through a neutral middle."""
    strong, weak = ("strongly", "very"), ("somewhat", "fairly", "moderately", "tend to")
    utter, slight = (
        ("extremely", "completely", "totally", "very strongly"),
        ("slightly", "a little"),
    )

    def side(word: str) -> list[str]:
        def degree(adverbs: Sequence[str]) -> str:
            return "/".join(f"{adverb} {word}/{word} {adverb}" for adverb in adverbs)

        return [degree(slight), degree(weak), word, degree(strong), degree(utter)]

    middle = f"neutral/neither/undecided/neither {low} nor {high}/neither {high} nor {low}"
    middle += f"/neither {low} or {high}/neither {high} or {low}"
    return " < ".join([*reversed(side(low)), middle, *side(high)])


# Words between slashes take one place, since people differ on their order.
_WRITTEN_SCALES = (
    "never < almost never/hardly ever/very rarely < rarely/seldom < sometimes/occasionally"
    " < fairly often/often/frequently < very often/very frequently/usually/most of the time/mostly"
    " < almost always/nearly always < always/all the time/all of the time",
    "never < rarely/seldom < occasionally < sometimes < often/frequently < usually < always",
    "never < almost never < sometimes < fairly often < very often",
    "none of the time/at no time < a little of the time < some of the time"
    " < a good bit of the time < most of the time < all of the time",
    "never < some of the time/sometimes < about half the time < most of the time < always",
    "not at all < several days < more than half the days < nearly every day",
    "never < yearly/once a year < less than monthly/less than once a month < monthly/once a month"
    " < weekly/once a week < daily/every day/daily or almost daily",
    "not at all/none < very little < a little/a little bit/slightly < somewhat/some"
    " < moderately/a moderate amount < quite a bit < very/very much/a lot"
    " < extremely/a great deal/completely",
    "none/absent/no < minimal/very mild/trace < mild/slight < moderate < moderately severe"
    " < severe/marked < very severe/extreme/profound/critical",
    "none < very low < low < medium/moderate/middle/intermediate/mid/med/average"
    " < high < very high",
    "very poor/very bad/terrible < poor/bad < fair/average/medium/typical/indifferent"
    " < good < very good < excellent",
    "much worse < worse/somewhat worse < slightly worse/a little worse"
    " < the same/same/about the same/no change/unchanged/average < slightly better/a little better"
    " < better/somewhat better < much better",
    "very small < small < medium/midsize < large < very large",
    "definitely not < probably not < possibly/maybe < probably/probably yes"
    " < definitely/definitely yes",
    "not at all important/not important < slightly important"
    " < somewhat important/moderately important/fairly important < important < very important"
    " < extremely important",
    "i < ii < iii < iv < v < vi < vii < viii < ix < x",
    _opposites("disagree", "agree"),
    _opposites("dissatisfied", "satisfied"),
    _opposites("unsatisfied", "satisfied"),
    _opposites("unlikely", "likely"),
    _opposites("unimportant", "important"),
    _opposites("unhappy", "happy"),
    _opposites("easy", "difficult"),
)
_SCALES = [
    {word: place for place, words in enumerate(scale.split(" < ")) for word in words.split("/")}
    for scale in _WRITTEN_SCALES
]
# Exports often number their answers, as in "1 - Never" and "Never (1)".
_NUMBERING = re.compile(r"^\(?\d+\)?\s*[-=.:)]?\s*|\s*\(\d+\)$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SCALE_NOUN = re.compile(r"^(stage|grade|class) | (risk|pain)$")
_DEGREE = re.compile(
    r"\b(very|somewhat|slightly|strongly|extremely|moderate(ly)?|fairly|quite|mild|severe"
    r"|at all|a little|a lot|never|always|less|more)\b"
)


def _key(label: str) -> str:
    """Reduce a label to its words on a scale, so that "3 - High_risk" gives "high"."""
    words = _NUMBERING.sub("", _HUMP.sub(" ", tidy(label)).casefold().rstrip("."))
    return _SCALE_NOUN.sub("", " ".join(re.split(r"[\s_-]+", words)))


def known_order(labels: Sequence[str]) -> list[int]:
    """Return the indices of the labels that one common scale holds, from its low end.

    Of the scales that give no two labels one place, that with the most labels is taken.
    """
    keys, best = [_key(label) for label in labels], list[int]()
    for scale in _SCALES:
        places = {index: scale[key] for index, key in enumerate(keys) if key in scale}
        if len(set(places.values())) == len(places) > len(best):
            best = sorted(places, key=places.__getitem__)
    return best


def speak_of_degree(labels: Sequence[str]) -> bool:
    """Tell whether at least half of these labels say how much, as "Limited a little" does."""
    return 2 * sum(bool(_DEGREE.search(_key(label))) for label in labels) >= len(labels)
