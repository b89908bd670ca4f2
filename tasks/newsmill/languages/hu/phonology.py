"""Hungarian letter-to-phone rules."""

from newsmill.languages.phonology import Phonology, Voicing

_LONG = "ː"
_VOWELS = frozenset({"ɒ", "aː", "ɛ", "eː", "i", "iː", "o", "oː", "ø", "øː", "u", "uː", "y", "yː"})
_CONSONANTS = "p b t d c ɟ k ɡ t͡s d͡z t͡ʃ d͡ʒ f v s z ʃ ʒ x m n ɲ l r j".split()  # noqa: SIM905
_ALLOPHONES = ("h", "ɦ", "ʝ", "ŋ", "ɱ")  # These are never long.
_VOICING = Voicing("b/p d/t ɟ/c ɡ/k v/f z/s ʒ/ʃ d͡z/t͡s d͡ʒ/t͡ʃ ɦ/h", {"v"}, {"h"})
_VOWEL_LETTERS = "aáeéiíoóöőuúüűä"
_GRAPHEMES = {
    "a": "ɒ",
    "[eä]": "ɛ",
    "á": "aː",
    "é": "eː",
    "í": "iː",
    "ó": "oː",
    "ö": "ø",
    "ő": "øː",
    "ú": "uː",
    "ü": "y",
    "ű": "yː",
    "(?<=[tc])ssz": "s",
    "ssz": "s s",
    "sz": "s",
    "sch|s": "ʃ",
    "ccs": "t͡ʃ t͡ʃ",
    "cs(?!z)": "t͡ʃ",
    "ch": "x",
    "cz?": "t͡s",
    "ggy": "ɟ ɟ",
    "gy": "ɟ",
    "g": "ɡ",
    "lly": "j j",
    "ly": "j",
    "nny": "ɲ ɲ",
    "ny": "ɲ",
    "tty": "c c",
    "ty": "c",
    "dzs": "d͡ʒ",
    "zzs": "ʒ ʒ",
    "zs(?!z|[áé]g)": "ʒ",
    "qu?": "k v",
    "w": "v",
    "x": "k s",
    f"^y(?=[{_VOWEL_LETTERS}])|(?<=[{_VOWEL_LETTERS}])y": "j",
    "y": "i",
}
_FUSIONS = {
    ("t", "j"): "c",
    ("c", "j"): "c",
    ("d", "j"): "ɟ",
    ("ɟ", "j"): "ɟ",
    ("n", "j"): "ɲ",
    ("ɲ", "j"): "ɲ",
    ("n", "ɲ"): "ɲ",
    ("l", "j"): "j",
    ("t", "s"): "t͡s",
    ("t", "ʃ"): "t͡ʃ",
    ("t", "t͡s"): "t͡s",
    ("t", "t͡ʃ"): "t͡ʃ",
    ("d", "z"): "d͡z",
    ("d", "ʒ"): "d͡ʒ",
    ("s", "ʃ"): "ʃ",
    ("l", "r"): "r",
}
_NASALS_BEFORE = {"k": "ŋ", "ɡ": "ŋ", "p": "m", "b": "m", "m": "m", "f": "ɱ", "v": "ɱ", "c": "ɲ", "ɟ": "ɲ"}
_SONORANTS = _VOWELS | {"m", "n", "ɲ", "l", "r", "j"}


def _assimilate(phones: list[str]) -> None:
    _VOICING.assimilate(phones, devoice_final=False)
    for index in range(len(phones) - 1):
        phone, following = phones[index], phones[index + 1]
        if fused_phone := _FUSIONS.get((phone, following)):
            phones[index] = phones[index + 1] = fused_phone
            if index and phones[index - 1] == phone:  # The first half of a geminate.
                phones[index - 1] = ""
            elif index and phones[index - 1] == "n":
                phones[index - 1] = _NASALS_BEFORE.get(fused_phone, "n")
        elif phone == "n" or (phone == "m" and following in ("f", "v")):
            phones[index] = _NASALS_BEFORE.get(following, phone)
        elif phone == "h" and index and phones[index - 1] in _SONORANTS and following in _VOWELS:
            phones[index] = "ɦ"
    if len(phones) > 1 and phones[-1] == "j" and phones[-2] not in _VOWELS and phones[-2] != "j":
        phones[-1] = "ʝ"
    _merge_geminates(phones)


def _merge_geminates(phones: list[str]) -> None:
    """Replace two equal consonants with a long one, or with a short one next to another consonant."""
    for index in range(1, len(phones)):
        if (phone := phones[index]) == phones[index - 1] and phone in _CONSONANTS:
            is_after_vowel = next(filter(None, reversed(phones[: index - 1])), "") in _VOWELS
            is_before_consonant = index + 1 < len(phones) and phones[index + 1] not in _VOWELS
            phones[index - 1 : index + 1] = "", phone + _LONG if is_after_vowel and not is_before_consonant else phone


# An i, í or é next to another vowel is separated from it by a glide.
_HIATUS = {
    f"(?<=[{_VOWEL_LETTERS}])i(?=[aáeoóöőuúüű])": "j i j",
    f"i(?=-?[{_VOWEL_LETTERS}])(?!-?[iíé])": "i j",
    f"(?<=[{_VOWEL_LETTERS}])í": "j iː",
    f"(?<=[{_VOWEL_LETTERS}])(?<!é)é": "j eː",
    f"(?<=[{_VOWEL_LETTERS}])i": "j i",
    "é(?=-?[aáeéoóöőuúüű])": "eː j",
}

PHONOLOGY = Phonology(
    alphabet=f"{_VOWEL_LETTERS}bcdfghjklmnpqrstvwxyz",
    vowel_letters=_VOWEL_LETTERS,
    inventory=[*sorted(_VOWELS), *_CONSONANTS, *(phone + _LONG for phone in _CONSONANTS), *_ALLOPHONES],
    graphemes=_HIATUS | _GRAPHEMES,
    assimilate=_assimilate,
)
