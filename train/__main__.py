"""Fetch fonts and words, train both networks, and write them into the package. A stopped run resumes."""

from pathlib import Path

import click
import cv2
import platformdirs
import torch

from .detector import export_detector, train_detector
from .encoder import export_encoder, train_encoder
from .sources import fetch

PROJECT = Path(__file__).parent.parent


@click.command(help=__doc__)
@click.option("--work", type=Path, default=platformdirs.user_cache_path("newsspot-train"), help="Fonts and checkpoints.")
@click.option("--encoder-minutes", default=125.0, show_default=True, help="CPU time in all. 0 leaves the model alone.")
@click.option("--detector-minutes", default=30.0, show_default=True, help="The same, for the detector.")
def main(work: Path, encoder_minutes: float, detector_minutes: float) -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    fetch(work)
    if detector_minutes:
        train_detector(work, detector_minutes)
        export_detector(work, PROJECT / "detect")
    if encoder_minutes:
        train_encoder(work, encoder_minutes)
        export_encoder(work, PROJECT / "match")


main()
