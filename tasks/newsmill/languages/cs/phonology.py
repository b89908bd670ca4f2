"""Czech letter-to-phone rules."""

from newsmill.languages.phonology import Phonology, Voicing

_VOWELS = frozenset({"a", "aː", "ɛ", "ɛː", "ɪ", "iː", "o", "oː", "u", "uː", "u̯"})
_CONSONANTS = "p b t d c ɟ k ɡ ʔ t͡s d͡z t͡ʃ d͡ʒ f v s z ʃ ʒ x ɦ m n ɲ ŋ l r r̝ r̝̊ j r̩ l̩ m̩"
_VOICING = Voicing("b/p d/t ɟ/c ɡ/k v/f z/s ʒ/ʃ ɦ/x r̝/r̝̊ d͡z/t͡s d͡ʒ/t͡ʃ", {"v", "r̝"}, {"x"})
_VOICELESS = frozenset({"p", "t", "c", "k", "f", "s", "ʃ", "x", "t͡s", "t͡ʃ"})
_MERGED_PAIRS = frozenset({("n", "ɲ"), ("t", "t͡s"), ("t", "t͡ʃ")})
_SYLLABIC = {"r": "r̩", "l": "l̩", "m": "m̩"}
_VOWEL_LETTERS = "aáeéěiíoóuúůyýäöü"
_GRAPHEMES = {
    "(?<=^po)u(?=[žčl])|(?<=^[zn]a)u": "ʔ u",  # After a prefix.
    "(?<=[aeo])u": "u̯",
    "a": "a",
    "o": "o",
    "[eä]": "ɛ",
    "á": "aː",
    "[éö]": "ɛː",
    "ó": "oː",
    "[úů]": "uː",
    f"^y(?=[{_VOWEL_LETTERS}])|(?<=[aeo])y|(?<=[^nz]a)i(?![szc])": "j",
    f"[iy](?=[{_VOWEL_LETTERS}])": "ɪ j",
    "[iyü]": "ɪ",
    "[íý]": "iː",
    "(?<=[bpvf])ě": "j ɛ",
    "(?<=m)ě": "ɲ ɛ",
    "ě": "ɛ",
    "tt(?=i)": "t",
    "d(?=[iíě])|ď": "ɟ",
    "t(?=[iíě])|ť": "c",
    "n(?=[iíě])|ň": "ɲ",
    "n(?=[kg])": "ŋ",
    "(?<=[tg])h": "",
    "ch": "x",
    "cz": "t͡ʃ",
    "ck$|(?<=s)c(?=[aou])|^c(?=[lr]|a[^lpr]|o[mnr])": "k",
    "c": "t͡s",
    "č": "t͡ʃ",
    "g": "ɡ",
    "h": "ɦ",
    "qu?": "k v",
    "ph(?!l)": "f",
    "sh$|sz": "ʃ",
    "ř": "r̝",
    "š": "ʃ",
    "w": "v",
    f"(?:(?<=^e)|(?<=^nee))x(?=[{_VOWEL_LETTERS}])": "ɡ z",
    "x": "k s",
    "s(?=mus$)(?<=[iy]s)": "z",
    "ž": "ʒ",
}


def _assimilate(phones: list[str]) -> None:
    _VOICING.assimilate(phones, devoice_final=True)
    for index in range(1, len(phones)):
        previous, phone = phones[index - 1], phones[index]
        following = phones[index + 1] if index + 1 < len(phones) else ""
        if previous in _VOWELS:
            continue
        if phone == previous or (previous, phone) in _MERGED_PAIRS:
            phones[index - 1] = ""
        elif phone == "r̝" and previous in _VOICELESS:
            phones[index] = "r̝̊"
        elif phone in _SYLLABIC and following not in _VOWELS and following != phone:
            is_after_sonorant = previous in ("j", "r", "l", "r̩", "l̩")
            if not is_after_sonorant and (phone != "m" or not following):
                phones[index] = _SYLLABIC[phone]


PHONOLOGY = Phonology(
    alphabet=f"{_VOWEL_LETTERS}bcčdďfghjklmnňpqrřsštťvwxzž",
    vowel_letters=_VOWEL_LETTERS,
    inventory=[*sorted(_VOWELS), *_CONSONANTS.split()],
    graphemes=_GRAPHEMES,
    assimilate=_assimilate,
)
