from regression_course.plugins import plug_in

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "regression"

# nbgrader's generate_assignment, autograde, generate_feedback and export, and Formgrader's buttons,
# then do what regcourse's build, grade, feedback and export do.
plug_in(c)

# Languages, each "fr" or "en". Build again after changing the first. Neither changes a mark.
# c.Language.students = "en"  # stubs, checks, feedback, pages, paper and the quiz; French unless set
# c.Language.staff = "fr"  # the review page, the report, an exam's key and `status`. Unless set, the
#                          # review page follows the browser, and the rest is in English

# Windows and macOS cannot confine students' code. To grade there anyway, and let their code run with your own
# rights, remove the # below. Where confinement can be had, it stays on. See docs/confinement.md.
# c.Grading.unconfined = True

# Limits on a student's code.
c.Grading.cell_seconds = 15
c.Grading.notebook_seconds = 120
c.Grading.memory_mb = 2048
c.Grading.file_mb = 50  # each file that it writes, and its scratch folder as a whole
c.Grading.output_characters = 20_000  # text kept per cell
c.Grading.figures_mb = 5  # images kept per notebook

# Limits on what is handed in.
c.Grading.notebook_mb = 50
c.Grading.notebook_cells = 1000
c.Grading.submission_mb = 200  # one student's files, unpacked
c.Grading.collection_mb = 5000  # one call of `regcourse collect`, unpacked

# Late work. Set the due date with `nbgrader db assignment add seance5 --duedate "2027-01-15 23:59 UTC"`.
# c.LateSubmissionPlugin.penalty_method = "zero"
# c.Exchange.timezone = "Africa/Dakar"  # the zone of the dates in Moodle's worksheet; UTC by default

# A rubric line can give the answer away. With this, feedback only numbers the lines until --solutions.
# c.Marking.withhold_rubric = True

# The final sheet, `regcourse term`. An assignment weighs 1 unless it is listed here; 0 leaves it out.
# c.Term.weights = {"seance5": 1, "mais": 1, "multiple": 1, "tp": 2}
c.Term.absent = "zero"  # work not handed in counts as 0; with "skip", the mean is of the other marks
