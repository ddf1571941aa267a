"""An assignment as a Moodle quiz: a category of cloze questions for each exercise, and essays."""
