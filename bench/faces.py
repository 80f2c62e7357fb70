"""Measure face clustering against the number of constraints, as in Table 1 of the method's paper.

FOLDER holds a folder of photographs for each person, whose face is the one nearest the middle.
"""

import time
from collections.abc import Iterator
from itertools import combinations
from math import dist
from pathlib import Path

import click
import cv2
import numpy as np
from newsspot.core.arrays import Floats, Grey, Ints
from newsspot.core.records.samples import Box, Sample
from newsspot.faces.clusters import SAME_PERSON, clusters_of
from newsspot.faces.detection import faces_in_still, portrait
from newsspot.faces.features import description, from_bytes, to_bytes
from newsspot.faces.tracker import FaceTracker
from newsspot.faces.tracks import centre
from newsspot.ingest.files.source import open_source
from threadpoolctl import threadpool_limits

PEOPLE, PHOTOGRAPHS = 3, 100
LABELLED = (0, 8, 15, 18, 33, 38, 41, 54)  # which give the paper's numbers of constraints


def described(path: Path) -> tuple[bytes, bool]:
    """And whether a face was detected. Where none is, the middle stands in, so that no photograph is left out."""
    picture = np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), np.uint8)
    rows, columns = picture.shape
    middle = Box(columns // 4, rows // 4, columns * 3 // 4, rows * 3 // 4)
    boxes = [face.box for face in faces_in_still(picture)]
    box = min(boxes, key=lambda box: dist(centre(box), centre(middle)), default=middle)
    return to_bytes(description([portrait(picture, box)])), bool(boxes)


def marks(truth: Ints, clusters: Ints) -> tuple[float, float, float]:
    """Precision and recall over pairs of photographs, and normalised mutual information."""
    table = np.zeros((truth.max() + 1, clusters.max() + 1))
    np.add.at(table, (truth, clusters), 1)
    both, same, joined = ((counts * (counts - 1)).sum() for counts in (table, table.sum(axis=1), table.sum(axis=0)))
    shares = (counts[counts > 0] / len(truth) for counts in (table, table.sum(axis=1), table.sum(axis=0)))
    joint, of_truth, of_clusters = (-(share * np.log(share)).sum() for share in shares)
    return both / joined, both / same, 2 * (of_truth + of_clusters - joint) / (of_truth + of_clusters)


def trial(faces: Floats, owners: Ints, seed: int) -> Iterator[tuple[float, ...]]:
    """Each seed draws its own people and photographs, and labels more and more of them."""
    random = np.random.default_rng(seed)
    people = random.choice(np.unique(owners), PEOPLE, replace=False)
    chosen = random.permutation(np.flatnonzero(np.isin(owners, people)))[:PHOTOGRAPHS]
    truth = owners[chosen]
    for labelled in LABELLED:
        pairs = list(combinations(range(min(labelled, len(truth))), 2))
        must, cannot = ([(a, b) for a, b in pairs if (truth[a] == truth[b]) == same] for same in (True, False))
        clusters = clusters_of(faces[chosen], PEOPLE, must, cannot, seed)
        yield *marks(truth, clusters), *marks(truth[labelled:], clusters[labelled:])[:2]


def milliseconds_a_frame(video: Path) -> tuple[int, float]:
    """Tracking at 1280 by 720, and describing each track at each revision that a live channel would store."""
    tracker, spent, count = FaceTracker(), 0.0, 0
    with open_source(str(video), subtitles=False) as source:
        for programme, sample in source.samples(None):
            if programme != source.programmes[0]:
                continue
            wide = Sample(sample.time, at_720p(sample.picture))
            began, count = time.process_time(), count + 1
            tracker.update(wide)
            if count % 5 == 0:
                tracker.open_tracks()
            spent += time.process_time() - began
    return count, 1000 * spent / count


def at_720p(picture: Grey) -> Grey:
    """A narrower picture is mirrored outwards, as black bars would cost nothing to scan."""
    tall = cv2.resize(picture, (picture.shape[1] * 720 // len(picture), 720))[:, :1280]
    return np.pad(tall, ((0, 0), (0, 1280 - tall.shape[1])), "reflect").astype(np.uint8)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seeds", default=100, show_default=True)
@click.option("--video", "videos", multiple=True, type=Path, help="Also measure the CPU time on this. May be repeated.")
def main(folder: Path, seeds: int, videos: tuple[Path, ...]) -> None:
    cv2.setNumThreads(1)
    threadpool_limits(1)
    paths = sorted(path for path in folder.glob("*/*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
    names, owners = np.unique([path.parent.name for path in paths], return_inverse=True)
    if len(names) < PEOPLE:
        raise click.UsageError(f"{folder} needs folders of photographs of {PEOPLE} people or more")
    stored, detected = zip(*map(described, paths), strict=True)
    faces = from_bytes(stored)
    click.echo(f"{len(names)} people, {len(paths)} photographs, a face detected in {sum(detected)}\n")
    results = np.array([list(trial(faces, owners.astype(np.int32), seed)) for seed in range(seeds)])
    click.echo("| Labelled | Constraints | Precision | Recall | Mutual information | Unlabelled: precision | recall |")
    click.echo("|---" * 7 + "|")
    for labelled, means in zip(LABELLED, results.mean(axis=0), strict=True):
        click.echo(f"| {labelled} | {labelled * (labelled - 1) // 2} | {' | '.join(f'{m:.3f}' for m in means)} |")
    click.echo(f"\nlowest precision of a seed with 41 labelled: {results[:, LABELLED.index(41), 0].min():.3f}")
    ones, others = np.triu_indices(len(paths), 1)
    passes, same = (faces @ faces.T)[ones, others] >= SAME_PERSON, owners[ones] == owners[others]
    for kind, pairs in (("one person", passes[same]), ("two people", passes[~same])):
        click.echo(f"pairs of {kind} alike enough to carry a name: {pairs.sum()} of {len(pairs)}")
    for video in videos:
        click.echo("{}: {} samples, {:.1f} ms of CPU each".format(video.name, *milliseconds_a_frame(video)))


if __name__ == "__main__":
    main()
