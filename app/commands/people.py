"""The commands that tend an archive's faces."""

from datetime import datetime, tzinfo
from pathlib import Path

import click

from ..terminal import note, print_json, print_table, when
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
def _list(
    data: Path,
    channels: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    zone: tzinfo | None,
    limit: int,
    as_json: bool,
) -> None:
    """Show faces, newest first, with the captions and corrections that name them."""
    from ...index.archive import Archive
    from ...index.people_upkeep import latest_faces
    from ..searching import scope_of

    with Archive(data) as archive:
        faces = latest_faces(archive, scope_of(channels, since, until), limit)
    rows = []
    for hit, corrections in faces:
        if as_json:
            print_json(hit.to_json() | {"corrections": corrections})
        names = [name if is_right else f"not {name}" for name, is_right in corrections.items()]
        rows.append((hit.channel, when(hit, zone), hit.id or "", " | ".join(filter(None, [*names, hit.caption]))))
    if not rows:
        note("no faces")
    elif not as_json:
        print_table(("channel", "time", "id", "named by"), rows)


@people.command("picture")
@_face
@click.option("-o", "--output", type=Path, metavar="JPEG", help="[default: ID.jpg]")
@options.data
def _picture(face: str, output: Path | None, data: Path) -> None:
    """Save a face's portrait."""
    from ...index.archive import Archive
    from ...index.faces import face_picture

    with Archive(data) as archive:
        picture, output = face_picture(archive, face), output or Path(f"{face}.jpg")
    try:
        with output.open("xb") as file:
            file.write(picture)
    except OSError as error:
        raise click.FileError(str(output), error.strerror) from None
    click.echo(output)


@people.command("name")
@_face
@click.argument("name", nargs=-1, required=True)
@click.option("--wrong", is_flag=True, help="The face is not this person.")
@click.option("--undo", is_flag=True, help="Take back what was said of this face and name.")
@options.data
def _name(face: str, name: tuple[str, ...], wrong: bool, undo: bool, data: Path) -> None:
    """Say who a face is, or is not. The faces that cluster with it follow."""
    from ...index.archive import Archive
    from ...index.people_upkeep import correct_face

    person = " ".join(name)
    with Archive(data) as archive:
        correct_face(archive, face, person, None if undo else not wrong)
    note(f"{face} has no correction for {person}" if undo else f"{face} is {'not ' * wrong}{person}")


@people.command("forget")
@click.argument("name", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Every face, named or not.")
@options.data
def _forget(name: tuple[str, ...], everyone: bool, data: Path) -> None:
    """Erase for good the faces that `search person:NAME` finds, or all. Captions, recordings and backups stay."""
    from ...index.archive import Archive
    from ...index.people_upkeep import forget
    from ..searching import Request

    if bool(name) == everyone:
        raise click.UsageError("give either a name or --all")
    with Archive(data) as archive:
        names = None if everyone else Request().widening(archive).names_of(" ".join(name), archive.readers())
        note(f"faces erased: {len(forget(archive, names))}")
