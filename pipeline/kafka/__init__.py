"""Carry the live stages' messages over Apache Kafka, so that each stage is a role that can run anywhere."""
