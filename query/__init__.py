"""The query language, and the one evaluator of queries."""
