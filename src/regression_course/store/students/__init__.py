"""Who the students are, and what they handed in."""
