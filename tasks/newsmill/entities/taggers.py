"""Trains and loads every kind of entity model."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from newsmill.entities import MODELS_DIRECTORY, has_shipped_model
from newsmill.entities.crf.tagger import SequenceTagger, train_labeller
from newsmill.entities.crf.training import Hyperparameters, select_hyperparameters
from newsmill.entities.crf.word_pieces import PIECE_ARRAY_NAMES, PieceEmbeddings
from newsmill.entities.declension import load_declension
from newsmill.entities.lexicon import build_lexicon
from newsmill.entities.paper.baseline import BaselineTagger, build_gazetteer
from newsmill.entities.paper.tagger import PaperTagger, train_paper_model
from newsmill.entities.tags import TaggedSentence, Tagger, convert_to_bioes, is_valid_transition
from newsmill.errors import NewsmillError
from newsmill.formats.model_file import ModelFile, read_model, unpack_model

MODEL_KIND = "entities"


def _read_shipped_model(language: str) -> ModelFile:
    return read_model(MODELS_DIRECTORY / f"{language}.model", MODEL_KIND)


def train_model(
    examples: Sequence[TaggedSentence],
    language: str,
    method: str = "sequence",
    feature_count: int | None = None,
    unlabelled_sentences: Iterable[Sequence[str]] = (),
    pieces: PieceEmbeddings | None = None,
    use_dictionary: bool = True,
    hyperparameters: Hyperparameters | None = None,
) -> ModelFile:
    """Train an entity model by `method`.

    `unlabelled_sentences` add to the capitalisation counts. `pieces` defaults to the shipped model's embeddings.
    """
    if method == "baseline":
        return ModelFile(MODEL_KIND, language, {"method": method, "names": build_gazetteer(examples)}, {})
    sentences = [example.tokens for example in examples]
    lexicon = build_lexicon(language, chain(sentences, unlabelled_sentences), use_dictionary and method == "sequence")
    if method != "sequence":
        return ModelFile(MODEL_KIND, language, *train_paper_model(examples, language, lexicon, method, feature_count))
    pieces = pieces or PieceEmbeddings(_read_shipped_model("hu").arrays)
    labels = [convert_to_bioes(example.tags) for example in examples]
    hyperparameters = hyperparameters or select_hyperparameters(sum(map(len, sentences)))
    arrays = train_labeller(sentences, labels, lexicon, pieces, hyperparameters, is_valid_transition)
    return ModelFile(MODEL_KIND, language, {"method": method}, arrays)


def build_tagger(model: ModelFile) -> Tagger:
    try:
        if model.meta["method"] == "sequence":
            declension = load_declension(model.language)
            arrays = dict(model.arrays)
            if model.meta.get("shares_pieces"):  # The shipped models store the word-piece vectors only once.
                hungarian_arrays = _read_shipped_model("hu").arrays
                arrays |= {name: hungarian_arrays[name] for name in PIECE_ARRAY_NAMES}
            return SequenceTagger(arrays, declension.stem_endings if declension else ())
        return BaselineTagger(model.meta["names"]) if model.meta["method"] == "baseline" else PaperTagger(model)
    except KeyError as error:
        raise NewsmillError(
            f"The entity model lacks the key {error}. Retrain it with `newsmill train entities`."
        ) from error


def load_tagger(data: bytes) -> Tagger:
    return build_tagger(unpack_model(data, MODEL_KIND))


@cache
def get_shipped_tagger(language: str) -> Tagger:
    if not has_shipped_model(language):
        raise NewsmillError(
            f"No entity model ships for {language}. "
            f"Train one with `newsmill train entities FILE --lang {language} --out M`, and pass --model M."
        )
    return build_tagger(_read_shipped_model(language))


def select_tagger(language: str, path: Path | None) -> Tagger:
    return get_shipped_tagger(language) if path is None else build_tagger(read_model(path, MODEL_KIND, language))
