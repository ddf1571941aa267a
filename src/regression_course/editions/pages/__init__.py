"""The plain pages of the site: one for each lesson and each exercise that is worked by hand."""
