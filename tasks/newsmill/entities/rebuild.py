"""Rebuilds the shipped models: `python -m newsmill.entities.rebuild hu|cs ...`."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from newsmill.entities import MODELS_DIRECTORY
from newsmill.entities.corpora import read_tagged_sentences
from newsmill.entities.crf.tagger import train_labeller
from newsmill.entities.crf.training import Hyperparameters
from newsmill.entities.crf.word_pieces import PIECE_ARRAY_NAMES, PieceEmbeddings, reduce_pieces
from newsmill.entities.lexicon import build_lexicon
from newsmill.entities.taggers import train_model
from newsmill.entities.training_data.czech import build_training_sentences
from newsmill.formats.conllu import read_blocks
from newsmill.formats.model_file import ModelFile, write_model
from newsmill.formats.text_files import read_lines

PIECE_DIMENSION_COUNT = 128
_UPOS_COLUMN = 3
_POS_HYPERPARAMETERS = Hyperparameters(
    layer_sizes=(24, 32),
    window_sizes=(3, 1),
    max_feature_count=20_000,
    epoch_count=3,
    dropout=0.1,
    feature_learning_rate=0.2,
)
_CZECH_HYPERPARAMETERS = Hyperparameters(epoch_count=12, weight_decay=0.2, dimension_dropout=0.3, margin=2.0)

app = typer.Typer()


def read_pieces(model_directory: Path) -> PieceEmbeddings:
    """Read XLM-R's `tokenizer.json` and `model.safetensors` (a header length, a JSON header and the arrays)."""
    data = np.memmap(model_directory / "model.safetensors", mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    entry = json.loads(data[8:start].tobytes())["roberta.embeddings.word_embeddings.weight"]
    embeddings = data[start:][slice(*entry["data_offsets"])].view(np.float32).reshape(entry["shape"])
    vocabulary = json.loads((model_directory / "tokenizer.json").read_bytes())["model"]["vocab"]
    return reduce_pieces([piece for piece, _ in vocabulary], embeddings, PIECE_DIMENSION_COUNT)


def train_pos_model(path: Path, language: str) -> ModelFile:
    blocks = [block for block in read_blocks(read_lines(path), str(path)) if block.words]
    sentences = [block.forms for block in blocks]
    pos_tags = [[word[_UPOS_COLUMN] for word in block.words] for block in blocks]
    empty_pieces = PieceEmbeddings({"piece_keys": np.zeros(0, np.uint32), "piece_vectors": np.zeros((0, 0), np.int8)})
    lexicon = build_lexicon(language, sentences, use_dictionary=False)
    return ModelFile(
        "parts of speech",
        language,
        {},
        train_labeller(sentences, pos_tags, lexicon, empty_pieces, _POS_HYPERPARAMETERS),
    )


@app.command("hu")
def rebuild_hungarian(xlmr_directory: Path, pos_path: Path, entity_paths: list[Path]) -> None:
    """Rebuild `hu.model` and `hu-pos.model`. Rebuild the Czech model afterwards, as it shares the word pieces."""
    model = train_model(
        read_tagged_sentences(entity_paths), "hu", pieces=read_pieces(xlmr_directory), use_dictionary=False
    )
    write_model(MODELS_DIRECTORY / "hu.model", model)
    write_model(MODELS_DIRECTORY / "hu-pos.model", train_pos_model(pos_path, "hu"))


@app.command("cs")
def rebuild_czech(hungarian_path: Path, entity_paths: list[Path]) -> None:
    """Rebuild `cs.model` from `entity_paths`, with the foreign names in the Hungarian corpus at `hungarian_path`."""
    examples = build_training_sentences(read_tagged_sentences(entity_paths), read_tagged_sentences([hungarian_path]))
    model = train_model(examples, "cs", hyperparameters=_CZECH_HYPERPARAMETERS)
    arrays = {name: array for name, array in model.arrays.items() if name not in PIECE_ARRAY_NAMES}
    write_model(
        MODELS_DIRECTORY / "cs.model", replace(model, meta={**model.meta, "shares_pieces": True}, arrays=arrays)
    )


if __name__ == "__main__":
    app()
