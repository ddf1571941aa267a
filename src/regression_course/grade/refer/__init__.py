"""What goes to a person: a part that lost points and was not all read, or a whole copy."""
