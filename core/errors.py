"""The errors that a user can mend. Each message is one line that names the cause."""


class NewsspotError(Exception):
    """The root of every error that newsspot raises on purpose."""


class SourceError(NewsspotError):
    """A source is missing, or holds no video that can be decoded."""


class KeywordError(NewsspotError):
    """A keyword, a word list or a language cannot be used."""


class MissingGlyphError(KeywordError):
    """No font can draw one of a keyword's characters."""


class ArchiveError(NewsspotError):
    """An archive is missing, busy, damaged or too new."""


class QueryError(KeywordError):
    """A query is malformed."""


class BrokerError(NewsspotError):
    """Kafka cannot be reached, or refuses what is asked of it."""


class MessageError(NewsspotError):
    """A message from a topic cannot be read."""


class UsageError(NewsspotError):
    """An option or a setting has a value that cannot be used."""


class NotFoundError(UsageError):
    """An id or a name stands for nothing in the archive."""
