"""What grading found in a copy, as it is stored and shown."""
