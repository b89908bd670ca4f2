"""The phone symbols of the output: IPA, X-SAMPA, or those of a user's mapping table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from newsmill.errors import NewsmillError
from newsmill.formats.tables import read_table
from newsmill.pronunciation.model import get_phonology

IPA, X_SAMPA = "ipa", "x-sampa"
# The tie bar is dropped, since phones are separated by spaces.
_X_SAMPA_SYMBOLS = str.maketrans(
    dict(zip("ɒɛɪøɡʔʃʒɲŋɱː", "QEI2g?SZJNF:", strict=True))
    | {"ɟ": "J\\", "ɦ": "h\\", "ʝ": "j\\", "\u0361": "", "\u032f": "_^", "\u031d": "_r", "\u030a": "_0", "\u0329": "="}
)
_TYPED_IPA_SYMBOLS = str.maketrans({"g": "ɡ", ":": "ː", "\u0361": "", "\u035c": "", "\u0325": "\u030a"})
_HEADINGS = ("word", "phones", "pronunciation", "ipa", "phone", "symbol")


def read_entries(path: Path) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the location, the key and the remaining symbols of each row of a table or of a Kaldi lexicon."""
    table = read_table(path, _HEADINGS)
    # A row that is separated by spaces among delimited ones has the form of a title.
    for row in [*table.title_rows, *table.rows]:
        if not row.cells[0].startswith("#"):
            key, *symbols = (
                " ".join(row.cells).split() if len(row.cells) == 1 else (row.cells[0], *row.cells[1].split())
            )
            yield f"{table.name}, line {row.line_number}", key, symbols


@dataclass(frozen=True, slots=True)
class PhoneSet:
    name: str
    symbols: Mapping[str, str]  # For each IPA phone, any number of space-separated symbols.

    @classmethod
    def load(cls, name: str, language: str) -> PhoneSet:
        """`name` is "ipa", "x-sampa" or the path of a mapping table."""
        inventory = get_phonology(language).inventory
        if name.lower() == IPA:
            return cls(IPA, {phone: phone for phone in inventory})
        if name.lower() == X_SAMPA:
            return cls(X_SAMPA, {phone: phone.translate(_X_SAMPA_SYMBOLS) for phone in inventory})
        if not Path(name).exists():
            raise NewsmillError(f'`--phones` must be {IPA}, {X_SAMPA} or the path of a table, not "{name}".')
        return cls(name, _read_mapping(Path(name), inventory))

    def convert_phones(self, phones: Iterable[str]) -> str:
        return " ".join(filter(None, map(self.symbols.__getitem__, phones)))


def index_typed_phones(phones: Iterable[str]) -> dict[str, str]:
    """Return `phones` by their `normalise_typed_phone` form."""
    return {normalise_typed_phone(phone): phone for phone in phones}


def normalise_typed_phone(phone: str) -> str:
    """Return one form for the ways to type an IPA phone, such as "ts:" for "t͡sː"."""
    return phone.translate(_TYPED_IPA_SYMBOLS)


def _read_mapping(path: Path, inventory: Sequence[str]) -> dict[str, str]:
    phones, mapping = index_typed_phones(inventory), dict[str, str]()
    for location, key, symbols in read_entries(path):
        phone = phones.get(normalise_typed_phone(key), key)
        if mapping.setdefault(phone, " ".join(symbols)) != " ".join(symbols):
            raise NewsmillError(f'{location}: phone "{key}" is already mapped to "{mapping[phone]}".')
    if missing_phones := [phone for phone in inventory if phone not in mapping]:
        raise NewsmillError(
            f"`--phones` {path} has no row for these phones: {' '.join(missing_phones)}. "
            "Each row must have an IPA phone and its symbols."
        )
    return mapping
