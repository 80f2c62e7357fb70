"""Fetch fonts and words, train the networks, and write them into the package. A stopped run resumes."""

from pathlib import Path

import click
import cv2
import torch

from .data.sources import fetch
from .detector import export_detector, train_detector
from .encoder.training import export_encoder, train_encoder
from .loop import Plan
from .places import WORK
from .proposer import export_proposer, train_proposer
from .quantise.networks import write_packaged


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--work", type=Path, default=WORK, help="For checkpoints.")
@click.option("--encoder-minutes", default=300.0, help="The run's whole length. 0 leaves the model alone.")
@click.option("--detector-minutes", default=26.0, help="The same, for the detector.")
@click.option("--proposer-minutes", default=8.0, help="The same, for the region proposer.")
@click.option("--generators", default=1, help="The processes that make samples. A GPU wants a dozen or more.")
@click.option("--from-shipped", is_flag=True, help="Start from the shipped weights, not from random weights.")
def main(
    work: Path,
    encoder_minutes: float,
    detector_minutes: float,
    proposer_minutes: float,
    generators: int,
    from_shipped: bool,
) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # tiny chances would otherwise be slow to compute with
    cv2.setNumThreads(1)
    fetch(work)
    if detector_minutes:
        train_detector(Plan(work, detector_minutes, generators, from_shipped))
        export_detector(work)
    if proposer_minutes:
        train_proposer(Plan(work, proposer_minutes, generators, from_shipped))
        export_proposer(work)
    if encoder_minutes:
        train_encoder(Plan(work, encoder_minutes, generators, from_shipped))
        export_encoder(work)
    write_packaged(work)


main()
