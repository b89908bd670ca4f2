"""The common interface of the topic models. Implementations are imported lazily to keep start-up short."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from newsmill.errors import NewsmillError
from newsmill.formats.model_file import ModelFile
from newsmill.topics.examples import Example, Prediction, Text


class Predictor(Protocol):
    def predict(self, texts: Sequence[Text]) -> list[Prediction]: ...

    def explain(self, text: Text, topic: str, limit: int = 10) -> list[str]: ...


class TopicModel(Predictor, Protocol):
    @property
    def topics(self) -> list[str]: ...

    def to_file(self, language: str) -> ModelFile: ...


def restore_model(model_file: ModelFile, name: str = "The model") -> TopicModel:
    try:
        if model_file.meta["method"] == "paper":
            from newsmill.topics.unigram.model import UnigramModel

            return UnigramModel.from_file(model_file)
        from newsmill.topics.classifier.model import READABLE_METHODS, Classifier

        if model_file.meta["method"] in READABLE_METHODS:
            return Classifier.from_file(model_file)
    except (KeyError, TypeError, ValueError) as error:
        raise NewsmillError(f"{name} is corrupt. Retrain it with `newsmill train topics`.") from error
    raise NewsmillError(f"{name} was written by a newer newsmill. Upgrade newsmill to use it.")


def train_model(
    examples: Iterable[Example], language: str, method: str, text_variant: str | None, is_open_ended: bool = False
) -> TopicModel:
    if method == "paper":
        from newsmill.topics.unigram.model import train_unigram

        return train_unigram(examples, language, text_variant or "lemma")
    if text_variant:
        raise NewsmillError(f"--text ({text_variant}) requires --method paper; the default method uses the raw text.")
    from newsmill.topics.classifier.training import train_classifier

    return train_classifier(examples, is_open_ended)
