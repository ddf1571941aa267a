"""An exam on paper, set from the parts of exercises that a short file lists."""
