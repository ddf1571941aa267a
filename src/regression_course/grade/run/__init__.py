"""Which value is each answer, and on which numbers the copy was worked."""
