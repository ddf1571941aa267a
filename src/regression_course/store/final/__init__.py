"""The final mark, which joins findings and judgements, and is never stored."""
