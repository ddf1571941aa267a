"""What people decide. Grading never deletes or alters it."""
