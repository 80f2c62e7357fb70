"""The commands, a file for each kind of job. Heavy modules load inside them, so that --help is quick."""
