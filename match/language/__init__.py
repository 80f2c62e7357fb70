"""Languages, their scripts and their word lists."""
