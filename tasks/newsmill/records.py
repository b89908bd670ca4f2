"""The records that pass between stages, and the type of each stage's layer.

Records are stored as arrays of their fields, so a new field goes last and needs a default.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from msgspec import Raw, Struct
from msgspec.msgpack import Decoder


class Record(Struct, frozen=True, array_like=True, gc=False):
    """A typed, frozen value that msgspec can serialise."""


class Hints(Record, frozen=True):
    """A page's metadata from a feed or sitemap, used where the page itself has none."""

    title: str | None = None
    published: str | None = None  # ISO 8601.
    keywords: tuple[str, ...] = ()


class Page(Record, frozen=True):
    """One HTTP response, with its transfer and content encodings decoded."""

    url: str
    fetched_at: datetime
    content_type: str
    body: bytes
    hints: Hints = Hints()


class Rejected(Record, frozen=True):
    """The result for a page that is not an article. This is an expected outcome, not an error."""

    reason: str


class Article(Record, frozen=True):
    """The text and metadata that the clean stage extracts from a page."""

    title: str
    text: str  # One paragraph per line, without the headline.
    language: str  # ISO 639-1.
    published: str | None = None  # ISO 8601 in the publisher's UTC offset; only a date if the page has no time.
    author: str | None = None
    section: str | None = None
    keywords: tuple[str, ...] = ()  # Those that the page declares, or else its tag links, or else its feed's.
    tag_links: tuple[str, ...] = ()


class Sentence(Record, frozen=True):
    """One sentence of the normalise layer."""

    start: int  # Offsets into the clean text.
    end: int
    tokens: list[str]  # Words and punctuation in order, each a substring of the text.
    spoken: str  # Spoken words separated by single spaces; empty if no token is pronounced.


class SpokenSentence(Record, frozen=True):
    """A stored `Sentence` with its tokens left undecoded, which halves the decoding time."""

    start: int
    end: int
    tokens: Raw
    spoken: str


class Assignment(Record, frozen=True):
    """A topic that a model assigned to an article."""

    topic: str
    score: float
    is_starter: bool = False  # Whether it comes from the starter model rather than a trained one.


class TopicScore(Struct, frozen=True, gc=False):
    """One of an article's effective topics. Exports serialise it as an object."""

    topic: str
    score: float
    origin: str  # user, publisher, model or starter.


class Entity(Record, frozen=True):
    """A named entity, with its offsets in the clean text and its base form."""

    start: int
    end: int
    kind: str  # PER, ORG, LOC or MISC.
    base: str
    full_name: str | None = None  # For a lone surname, the base form of the person's full name in the article.


class Sketch(Record, frozen=True):
    """The MinHash signature of an article's text."""

    shingle_count: int  # Distinct word 5-grams.
    bands: list[int]
    blocks: list[int] = []  # The hashes of its first and last paragraphs.
    context: int = 0  # A hash of its title.


class TextSignature(Record, frozen=True):
    """What decides whether two revisions are the same article. Shingles are sorted 64-bit hashes."""

    title: str
    shingles: bytes
    lead_shingles: bytes


class RevisionAnalysis(Record, frozen=True):
    """The result of cleaning one revision of a page that has several."""

    clean_version: int
    signature: TextSignature | None = None  # None if the revision is not an article.
    is_listing: bool = False
    fragment: str = ""  # That of the URL in a line of JSON.


class FilterAnnotation(Record, frozen=True):
    """A filter's match: a whole sentence to remove, or a leading dateline or trailing credit to trim from one."""

    sentence_index: int
    kind: str  # A `FilterKind`.
    prefix_token_count: int = 0  # The length of a dateline.
    remaining_text: str = ""  # The spoken words after trimming; empty if the whole sentence is removed.
    suffix_token_count: int = 0  # The length of a credit.


@dataclass(frozen=True)
class Layer[T]:
    """A stage's name and the type of its result."""

    stage: str
    result_type: type[T]

    @cached_property
    def decoder(self) -> Decoder[T]:
        return Decoder(self.result_type)


CLEAN = Layer("clean", Article)
SENTENCES = Layer("normalise", list[Sentence])
FILTER_ANNOTATIONS = Layer("sift", list[FilterAnnotation])
LEMMAS = Layer("lemmatise", list[list[str]])  # One lemma for each token of each sentence.
SKETCH = Layer("deduplicate", Sketch)
SUMMARY = Layer("summarise", list[int])  # Sentence indices in ascending order.
TOPICS = Layer("classify", list[Assignment])
ENTITIES = Layer("entities", list[Entity])
