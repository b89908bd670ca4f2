import numpy as np
import pytest

from newsmill.errors import NewsmillError
from newsmill.formats import model_file
from newsmill.formats.model_file import ModelFile, pack_model, unpack_model


def test_pack_model_round_trips():
    model = unpack_model(
        pack_model(ModelFile("topics", "cs", {"labels": ["počasí"]}, {"weights": np.eye(2)})), "topics"
    )
    assert (model.language, model.meta, model.arrays["weights"].tolist()) == (
        "cs",
        {"labels": ["počasí"]},
        [[1, 0], [0, 1]],
    )


def test_unpack_model_never_returns_corrupt_arrays():
    data, error_count = pack_model(ModelFile("topics", "cs", {}, {"weights": np.arange(9)})), 0
    for offset in range(len(data)):
        try:
            arrays = unpack_model(data[:offset] + bytes([data[offset] ^ 0x55]) + data[offset + 1 :]).arrays
        except NewsmillError:
            error_count += 1
        else:
            assert all(array.tolist() == list(range(9)) for array in arrays.values())
    assert error_count > len(data) / 3


def test_unpack_model_rejects_wrong_kind_truncation_and_newer_format(monkeypatch):
    data = pack_model(ModelFile("topics", "cs", {}, {}))
    with pytest.raises(NewsmillError, match="a model of topics"):
        unpack_model(data, "lemmas")
    with pytest.raises(NewsmillError, match="not a newsmill model"):
        unpack_model(data[:20])
    monkeypatch.setattr(model_file, "FORMAT_VERSION", 0)
    with pytest.raises(NewsmillError, match="newer newsmill"):
        unpack_model(data)
