"""Verbalisation of Czech numeric dates, times of day and scores."""

import re

from newsmill.languages.cs.agreement import find_governor
from newsmill.languages.cs.numerals import (
    ACC,
    DAT,
    FEMININE,
    GEN,
    GENDERLESS,
    INANIMATE,
    INS,
    LOC,
    NOM,
    Form,
    decline_noun,
    verbalise_cardinal,
    verbalise_digits,
    verbalise_ordinal,
    verbalise_year,
)
from newsmill.languages.cs.wordlists import MONTHS
from newsmill.languages.verbalisation import Match, get_next_word, get_preceding_words, parse_month

_DAY, _MONTH = r"(?P<day>3[01]|[12]\d|0?[1-9])", r"(?P<month>1[0-2]|0?[1-9])"
_MONTH_OR_ROMAN = r"(?P<month>1[0-2]|0?[1-9]|(?:I[VX]|[VX]?I{1,2}|V?III|[VX])(?=\. ?[12]\d{3}|\.(?! ?[A-ZÁ-Ž])))"
DATE = rf"{_DAY}\. ?{_MONTH_OR_ROMAN}\.(?: ?(?P<year>[12]\d{{3}})(?!\d)|(?<=\.\d\d\.)(?P<short>\d\d)(?![\d.])|(?!\d))"
SLASHED_DATE = rf"{_DAY}/{_MONTH}/(?P<year>[12]\d{{3}})(?!\d)"
ISO_DATE = rf"(?P<year>[12]\d{{3}})-(?=\d\d-\d\d){_MONTH}-{_DAY}(?!\d)"
TIME = (
    r"(?P<hour>2[0-4]|[01]?\d)(?P<separator>[:.])(?P<minute>[0-5]\d)(?![:.,]?\d)"
    r"(?P<hour_word> ?(?:hodin[ayěu]?\b|hod\b\.?|h\b\.?))?"
)
RACE_TIME = r"\d{1,2}(?::[0-5]\d){1,2},\d{1,3}(?![\d:])"
SCORE = r"(\d{1,3}|\d{4}(?=:\d)) ?: ?(\d{1,3}(?: ?000){0,2}|(?<=:)\d{4})(?![:\d]|,\d)"

_MONTHS_BY_CASE = {GEN: MONTHS[1], DAT: MONTHS[2], LOC: MONTHS[2], INS: MONTHS[3]}
_TIME_PREPOSITIONS = frozenset(
    ("v", "ve", "od", "do", "kolem", "okolo", "po", "před", "mezi", "k", "ke", "na", "z", "ze")
)
_ORDINAL_HOUR_PREPOSITIONS = ("kolem", "okolo", "po", "před", "mezi", "k", "ke")  # "kolem desáté hodiny"
_RATIO_CUES = frozenset(("poměru", "poměr", "poměrem", "měřítku", "měřítko", "měřítkem", "měřítka", "kurzem", "kurzu"))
_TIME_RANGE = re.compile(r" ?[-–] ?\d\d?[:.]\d\d")


def verbalise_date(match: Match) -> str:
    governor = find_governor(match)
    case = governor.cases[0]
    case = case if case in _MONTHS_BY_CASE and governor.preposition not in ("v", "ve", "se") else GEN
    words = [
        verbalise_ordinal(int(match["day"]), Form(case, INANIMATE)),
        _MONTHS_BY_CASE[case][parse_month(match["month"]) - 1],
    ]
    if match["year"]:
        words.append(verbalise_year(int(match["year"])))
    elif short_year := match.groupdict().get("short"):
        words.append(verbalise_digits(short_year))
    return " ".join(words)


def verbalise_time(match: Match) -> str | None:
    hour, minute = int(match["hour"]), match["minute"]
    governor = find_governor(match)
    preposition = governor.preposition if governor.preposition in _TIME_PREPOSITIONS else ""
    has_time_cue = (
        match["hour_word"] or get_next_word(match) in ("SEČ", "SELČ") or _TIME_RANGE.match(match.string, match.end())
    )
    # Only a leading zero or a full hour distinguishes a time from a score.
    is_unlikely_score = match["separator"] == ":" and (minute == "00" or (len(match["hour"]) == 2 and hour < 10))
    if not (has_time_cue or is_unlikely_score or preposition not in ("", "na", "z", "ze")):
        return None
    case = ACC if preposition in ("v", "ve") else governor.cases[0] if preposition else NOM
    gender = FEMININE if hour < 5 else GENDERLESS
    if minute == "00":
        if preposition in _ORDINAL_HOUR_PREPOSITIONS and hour:
            return f"{verbalise_ordinal(hour, Form(case, FEMININE))} {decline_noun('hodina').inflect(case)}"
        return f"{verbalise_cardinal(hour, case, gender)} {decline_noun('hodina').inflect_for_count(hour, case)}"
    if hour and preposition in _ORDINAL_HOUR_PREPOSITIONS:
        return f"{verbalise_ordinal(hour, Form(case, FEMININE))} {verbalise_digits(minute)}"
    if hour == 0 or minute[0] == "0" or case not in (GEN, ACC):
        case = NOM
    minute_words = verbalise_digits(minute) if case == NOM else verbalise_cardinal(int(minute), case)
    return f"{verbalise_cardinal(hour, case, gender)} {minute_words}"


def verbalise_score(match: Match) -> str:
    left_score, right_score = match[1], match[2].replace(" ", "")
    if (len(right_score) > 3 and len(left_score) < 3) or not _RATIO_CUES.isdisjoint(get_preceding_words(match)[-2:]):
        return f"{verbalise_digits(left_score)} ku {verbalise_cardinal(int(right_score), DAT)}"
    return f"{verbalise_digits(left_score)} {verbalise_digits(right_score, max_length=9)}"
