from .backends.postgres import Postgres

__all__ = ["Postgres"]
