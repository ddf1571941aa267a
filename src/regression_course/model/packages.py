"""Which of our packages go out with each edition."""

FOR_HANDOUTS = ("regression_language", "regression_tutor")
FOR_LESSONS = (*FOR_HANDOUTS, "regression_marking", "regression_practice")
FOR_PRACTICE = (*FOR_LESSONS, "regression_helpers")
