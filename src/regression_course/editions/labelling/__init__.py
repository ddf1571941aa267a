"""`regcourse label`: nbgrader's type, id and points for each cell that has none, from what it holds."""
