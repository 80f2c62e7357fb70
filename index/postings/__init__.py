"""The Whoosh indexes of an embedded archive. The store decides what they hold, and when to believe them."""

import warnings

# Whoosh predates Python's checks of escapes and of `is`, and it loads some of its modules only as they are needed.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*whoosh")
