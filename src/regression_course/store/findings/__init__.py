"""What the grader finds. Each grading writes it afresh."""
