"""Carry the stages' messages over Apache Kafka."""
