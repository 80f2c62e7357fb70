"""What says which channel a source is, when it aired, and what was on."""
