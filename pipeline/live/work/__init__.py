"""The work stage: frames become passages. It knows no rules."""
