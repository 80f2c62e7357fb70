"""Alembic's migrations. A revision is named for the format that it leads to.

To change a table, raise `schema.FORMAT` and add a revision to `versions/`. A revision never imports the product's
tables, since those will change again. A test checks that migrating gives what a new archive has.
"""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config


def upgrade(connection: sa.Connection) -> None:
    """Run all that is due, within the caller's transaction."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, "head")
