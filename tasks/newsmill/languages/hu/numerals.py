"""Hungarian numerals and suffixation."""

import re
from functools import lru_cache

from newsmill.languages.orthography import parse_word_list
from newsmill.languages.verbalisation import parse_mapping, verbalise_digit_string

_ONES = parse_word_list("nulla egy kettő három négy öt hat hét nyolc kilenc")
_TENS = parse_word_list("- tíz húsz harminc negyven ötven hatvan hetven nyolcvan kilencven")
_SCALES = ((10**12, "billió"), (10**9, "milliárd"), (10**6, "millió"), (1000, "ezer"))
# The last morpheme of a numeral, and its fractional form. Appending "ik" to that gives the ordinal.
_FRACTIONS = parse_mapping("""
    nulla=nullad, egy=egyed, kettő=ketted, három=harmad, négy=negyed, öt=ötöd, hat=hatod, hét=heted, nyolc=nyolcad
    kilenc=kilenced, tíz=tized, húsz=huszad, harminc=harmincad, ven=vened, van=vanad, száz=század, ezer=ezred
    illió=illiomod, illiárd=illiárdod
""")
_LAST_MORPHEME = re.compile(rf"(?:{'|'.join(_FRACTIONS)})$")
_DECIMAL_PLACE_WORDS = ("tized", "század", "ezred", "tízezred")
# A suffix with a linking vowel takes the short stem: "hárm-at", "het-es", "ezr-ek".
_LINKING_VOWEL_SUFFIX = re.compile(r"[aeoö](?:t$|[snk])|[ae]$|[aá][bhnrtv]|é(?:[bhnrt]|vel)")
# Any other long ending is a word of a compound: "G7-csúcs".
_LONG_SUFFIX = re.compile(
    r"[aeoöáéi]|s[aeáéobhnrt]|sz[eoö]r|féle|ként|kor|nyi|j[áé](?:[bhnrtv][aeoóöőáé]|ig|rt)|b[ae]n?i"
)
# The suffixes that harmonise with "tized" and "ezred", and those that harmonise with "század".
_DECIMAL_PLACE_SUFFIXES = (
    re.compile(r"ig|del|(?!sz)[^aáoóöuúl]*(?:[őé]l)?"),
    re.compile(r"ig|ért|dal|(?!a[st]|sz)[^eéöől]*(?:[óá]l)?"),
)
_SHORT_STEMS = parse_mapping("három=hárm, hét=het, ezer=ezr, kettő=kett")
_SHORT_STEM = re.compile(rf"(?:{'|'.join(_SHORT_STEMS)})$")
_NON_LENGTHENING_SUFFIX = re.compile(r"kor|ként|i$|nyi|féle|szer|szor|ször")
# Each suffix, with its front and back variants. Writers of digits often choose the wrong one.
_HARMONIC_VARIANTS = {
    suffix: variants
    for variants in (("ben", "ban"), ("be", "ba"), ("re", "ra"), ("től", "tól"), ("nek", "nak"), ("ből", "ból"))
    for suffix in variants
}
_DIGRAPHS = ("gy", "sz", "cs", "ny", "ty", "zs", "ly")


def _verbalise_below_thousand(number: int) -> str:
    hundreds, tens, ones = number // 100, number // 10 % 10, number % 10
    words = [f"{to_attributive(_ONES[hundreds]) if hundreds > 1 else ''}száz"] if hundreds else []
    if tens:
        words.append(("tizen", "huszon")[tens - 1] if ones and tens < 3 else _TENS[tens])
    return "".join(words) + (_ONES[ones] if ones else "")


def to_attributive(numeral: str) -> str:
    return f"{numeral[:-5]}két" if numeral.endswith("kettő") else numeral


@lru_cache(maxsize=20_000)
def verbalise_cardinal(number: int) -> str:
    """Verbalise `number`, which must be below 10¹⁵, in its standalone form.

    Above 2,000, hyphens separate the groups of thousands.
    """
    if number < 1000:
        return _verbalise_below_thousand(number) or "nulla"
    groups, remainder = [], number
    for magnitude, scale_word in _SCALES:
        count, remainder = divmod(remainder, magnitude)
        if count:
            groups.append(
                scale_word if number < 2000 else to_attributive(_verbalise_below_thousand(count)) + scale_word
            )
    return ("-" if number > 2000 else "").join([*groups, _verbalise_below_thousand(remainder)] if remainder else groups)


def verbalise_denominator(number: int) -> str:
    return _LAST_MORPHEME.sub(lambda match: _FRACTIONS[match[0]], verbalise_cardinal(number))


def verbalise_ordinal(number: int) -> str:
    return {1: "első", 2: "második"}.get(number) or f"{verbalise_denominator(number)}ik".removeprefix(
        "egy" if number == 10**6 else ""
    )


def verbalise_digits(digits: str, max_length: int = 4) -> str:
    return verbalise_digit_string(digits, _ONES, verbalise_cardinal, max_length)


def verbalise_decimal(integer_part: int, fraction: str, suffix: str | None = None) -> str:
    """Verbalise a decimal. "tized" is omitted if `suffix` harmonises with the last digit instead: "2,5-ös"."""
    if fraction == "5" and integer_part > 1 and suffix and suffix.startswith("szer"):
        return f"{to_attributive(verbalise_cardinal(integer_part))} és fél"
    if len(fraction) > len(_DECIMAL_PLACE_WORDS):
        fraction_words = verbalise_digits(fraction, 0)
    elif suffix and not _DECIMAL_PLACE_SUFFIXES[len(fraction) == 2].fullmatch(suffix):
        fraction_words = verbalise_digits(fraction)
    else:
        fraction_words = (
            f"{to_attributive(verbalise_cardinal(int(fraction)))} {_DECIMAL_PLACE_WORDS[len(fraction) - 1]}"
        )
    return f"{to_attributive(verbalise_cardinal(integer_part))} egész {fraction_words}"


def has_back_harmony(word: str) -> bool:
    """Return whether `word` takes suffixes with back vowels."""
    vowels = re.findall(r"[aáoóuúeöőüű]", word)
    return bool(vowels) and vowels[-1] in "aáoóuú" and not word.endswith(("négy", "hét", "tíz", "té"))


def verbalise_day(number: int) -> str:
    """Verbalise a day of the month as an ordinal with the possessive suffix: "elseje", "másodika"."""
    word = verbalise_ordinal(number)
    return "elseje" if number == 1 else word + ("a" if has_back_harmony(word) else "e")


def attach_suffix(word: str, suffix: str | None) -> str:
    """Attach `suffix`, which was written after a hyphen, to `word`, applying stem alternations."""
    if not suffix:
        return word
    if not suffix.islower() or (len(suffix) > 4 and not _LONG_SUFFIX.match(suffix)):
        return f"{word}-{suffix}"
    if suffix in _HARMONIC_VARIANTS:
        suffix = _HARMONIC_VARIANTS[suffix][has_back_harmony(word)]
    elif suffix.startswith(("szer", "ször", "szor", "féle")):
        word = to_attributive(word)
    elif (suffix == "t" and word[-1] not in "aeéóőr") or (suffix == "t" and word.endswith("ezer")):
        suffix = _select_accusative_suffix(word)
    if _LINKING_VOWEL_SUFFIX.match(suffix):
        word = _SHORT_STEM.sub(lambda match: _SHORT_STEMS[match[0]], word)
    if word[-1] in "ae" and not _NON_LENGTHENING_SUFFIX.match(suffix):
        word = word[:-1] + ("á" if word[-1] == "a" else "é")
        suffix = suffix[1:] if re.match(r"[aeáé]", suffix) and not suffix.startswith("ért") else suffix
    if word[-2:] in _DIGRAPHS and suffix.startswith(word[-2:]):
        return word[:-1] + suffix  # "néggyel", "hússzor"
    return word + suffix


def _select_accusative_suffix(word: str) -> str:
    if word.endswith(("ven", "van")):
        return "at" if word.endswith("van") else "et"
    if word.endswith("öt"):
        return "öt"
    return (
        "et"
        if not has_back_harmony(word)
        else "at"
        if word.endswith(("három", "nyolc", "húsz", "harminc", "száz"))
        else "ot"
    )
