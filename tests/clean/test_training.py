import lightgbm
import numpy as np

from newsmill.clean.training.examples import get_site_name, label_page
from newsmill.clean.training.trainer import _convert_to_forest
from tests.support import build_news_page


def test_forest_predictions_match_lightgbm():
    rows = np.random.default_rng(0).integers(0, 9, (400, 4)).astype(np.float32)
    parameters = {"objective": "binary", "max_depth": 4, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(parameters, lightgbm.Dataset(rows, rows[:, 0] + rows[:, 1] > 9), 10)
    assert np.allclose(_convert_to_forest(booster, 4).predict_probabilities(rows), booster.predict(rows), atol=1e-5)


def test_label_page_labels_blocks_from_annotation():
    text = "Kraj koupí dvanáct nových vlaků."
    example = label_page(
        build_news_page("https://a.example/1", "Vlaky", f"{text}\nSledujte nás na všech sítích."), {"text": text}
    )
    assert example.is_text.tolist() == [False, False, True, False]


def test_get_site_name_ignores_subdomains():
    assert {get_site_name(url) for url in ("https://sport.denik.cz/a", "http://www.denik.co.uk")} == {"denik"}
