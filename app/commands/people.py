"""The commands that tend an archive's faces."""

from datetime import tzinfo
from pathlib import Path

import click

from ...core.errors import UsageError
from ...core.times import period_in
from ...query.scope import Scope
from ..terminal import note, print_json, print_line, print_table, when
from . import options

_face = click.argument("face", metavar="ID")


@click.group()
def people() -> None:
    """List, name and erase the faces that `index --faces` or a channel's `faces = true` stored."""


@people.command("list")
@options.data
@options.channels
@options.period
@click.option("--limit", type=click.IntRange(0), default=50, show_default=True, help="0 is all.")
@options.as_json
def list_faces(
    data: str,
    channels: tuple[str, ...],
    since: str | None,
    until: str | None,
    zone: tzinfo | None,
    limit: int,
    as_json: bool,
) -> None:
    """Show faces, newest first, with the captions and corrections that name them."""
    from ...index.people import latest_faces
    from ...index.store import Store

    start, end = period_in(since, until, zone)
    with Store.open(data) as store:
        faces = latest_faces(store, Scope(channels=channels, since=start, until=end), limit)
    if not faces:
        note("no faces")
    elif as_json:
        for hit, corrections in faces:
            print_json(hit.to_json() | {"corrections": corrections})
    else:
        rows = [(hit.channel, when(hit, zone), hit.id or "", _named_by(said, hit.caption)) for hit, said in faces]
        print_table(("channel", "time", "id", "named by"), rows)


def _named_by(corrections: dict[str, bool], caption: str | None) -> str:
    names = [name if is_right else f"not {name}" for name, is_right in corrections.items()]
    return " | ".join([*names, caption] if caption else names)


@people.command("picture")
@_face
@click.option("-o", "--output", type=Path, metavar="JPEG", help="[default: ID.jpg]")
@options.data
def save_picture(face: str, output: Path | None, data: str) -> None:
    """Save a face's portrait."""
    from ...index.people import face_picture
    from ...index.store import Store

    with Store.open(data) as store:
        picture = face_picture(store, face)
    output = output or Path(f"{face}.jpg")
    try:
        with output.open("xb") as file:
            file.write(picture)
    except OSError as error:
        raise click.FileError(str(output), error.strerror) from None
    print_line(str(output))


@people.command("name")
@_face
@click.argument("name", nargs=-1, required=True)
@click.option("--wrong", is_flag=True, help="The face is not this person.")
@click.option("--undo", is_flag=True, help="Take back the last thing that was said of this face and name.")
@options.data
def name_face(face: str, name: tuple[str, ...], wrong: bool, undo: bool, data: str) -> None:
    """Say who a face is, or is not. The faces that cluster with it follow."""
    from ...index.people import correct_face, latest_face_correction, undo_face_correction
    from ...index.store import Store

    person = " ".join(name)
    with Store.open(data) as store:
        if undo:
            undo_face_correction(store, latest_face_correction(store, face, person))
            note(f"the last correction of {face} for {person} is undone")
        else:
            correct_face(store, face, person, is_right=not wrong)
            note(f"{face} is not {person}" if wrong else f"{face} is {person}")


@people.command("forget")
@click.argument("name", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Every face, named or not.")
@options.data
def forget_faces(name: tuple[str, ...], everyone: bool, data: str) -> None:
    """Erase for good the faces that `search person:NAME` finds, or all. Captions, recordings and backups stay."""
    from ...index.people import forget
    from ...index.search import names_of
    from ...index.store import Store

    if bool(name) == everyone:
        raise UsageError("give either a name or --all")
    with Store.open(data) as store:
        erased = forget(store, None if everyone else names_of(store, " ".join(name)))
    note(f"faces erased: {len(erased)}")


COMMANDS = [people]
