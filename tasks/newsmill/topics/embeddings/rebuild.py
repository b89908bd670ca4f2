"""Rebuilds the shipped embeddings: `python -m newsmill.topics.embeddings.rebuild POTION_DIRECTORY`."""

import json
import re
from pathlib import Path

import numpy as np
import typer

from newsmill.formats.model_file import ModelFile, write_model
from newsmill.topics.embeddings.model import MODEL_PATH, WORD_START, hash_prefixes

_PIECE = re.compile(f"{WORD_START}?[a-záčďéěíňóřšťúůýžöőüű]*")
# The pieces from this id on are whole words of a hundred languages. Only those with one of our accents are kept.
_FIRST_WORD_ID = 250_000
_DIMENSION_COUNT = 256
_LEVELS_PER_DEVIATION = 2.5  # The quantisation, which compresses to about four bits per value.


def rebuild_embeddings(directory: Path) -> None:
    """Cut and quantise a download of minishlab/potion-multilingual-128M in `directory`."""
    vocabulary = json.loads((directory / "tokenizer.json").read_bytes())["model"]["vocab"]
    id_by_piece: dict[str, int] = {}
    # Text is lower-cased, so a capitalised piece is used only if it has no lower-case form.
    for piece_id, (piece, _) in sorted(enumerate(vocabulary), key=lambda item: item[1][0] != item[1][0].lower()):
        if _PIECE.fullmatch(piece.lower()) and (piece_id < _FIRST_WORD_ID or not piece[1:].isascii()):
            id_by_piece.setdefault(piece.lower(), piece_id)
    id_by_hash = {key: -1 for piece in id_by_piece for key in hash_prefixes(piece)}
    id_by_hash |= {hash_prefixes(piece)[-1]: piece_id for piece, piece_id in id_by_piece.items()}
    keys, ids = np.array(sorted(id_by_hash.items())).T
    piece_ids = ids[ids >= 0]
    # A safetensors file has the length of its header, the header, and here a single float32 matrix.
    data = np.memmap(directory / "model.safetensors", np.uint8, "r")
    vectors = (
        data[8 + int.from_bytes(data[:8].tobytes(), "little") :].view("<f4").reshape(-1, _DIMENSION_COUNT)[piece_ids]
    )
    scales = (vectors.std(1) / _LEVELS_PER_DEVIATION + 1e-6).astype(np.float16)
    arrays = {
        "prefix_key_steps": np.diff(keys, prepend=0).astype(np.uint32),
        "is_piece": ids >= 0,
        "scores": np.array([vocabulary[piece_id][1] for piece_id in piece_ids], np.float16),
        "scales": scales,
        "vectors": np.clip(np.rint(vectors / scales[:, None]), -127, 127).astype(np.int8),
    }
    write_model(MODEL_PATH, ModelFile("embeddings", "", {}, arrays))


if __name__ == "__main__":
    typer.run(rebuild_embeddings)
