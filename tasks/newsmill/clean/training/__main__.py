"""Rebuild the shipped model: `python -m newsmill.clean.training DIRECTORY...`."""

import sys
from pathlib import Path

from newsmill.clean.model import SHIPPED_MODEL_PATH
from newsmill.clean.training.examples import read_annotated_pages
from newsmill.clean.training.trainer import build_examples, train_cleaner
from newsmill.collect.archives.reader import read_pages
from newsmill.formats.model_file import write_model

if __name__ == "__main__":
    directories = map(Path, sorted(sys.argv[1:]))
    annotated_pages = (pair for directory in directories for pair in read_annotated_pages(directory, read_pages))
    write_model(SHIPPED_MODEL_PATH, train_cleaner(build_examples(annotated_pages)).to_file())
