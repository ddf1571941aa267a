"""Our tables, which stand beside nbgrader's in its gradebook."""

import sqlalchemy as sa

# What is known of a copy lives in the gradebook too, so that one transaction writes it with its marks.
OUR_TABLES = sa.MetaData()
FORMAT = sa.Table("regcourse_format", OUR_TABLES, sa.Column("version", sa.Integer, nullable=False))
RECORDS = sa.Table(
    "regcourse_record",
    OUR_TABLES,
    sa.Column("copy_id", sa.String(32), primary_key=True),  # submitted_notebook.id
    sa.Column("inputs", sa.String(64), nullable=False),
    sa.Column("engine", sa.String(64), nullable=False),
    sa.Column("record", sa.Text, nullable=False),
)
# Marks, comments, ticks and rulings. Each holds for one input of the student's, and is kept if that changes.
JUDGEMENTS = sa.Table(
    "regcourse_judgement",
    OUR_TABLES,
    *(sa.Column(name, sa.String(128), primary_key=True) for name in ("assignment", "student_id", "notebook")),
    *(sa.Column(name, sa.String(128), primary_key=True) for name in ("cell", "answer")),
    sa.Column("basis", sa.Text, primary_key=True),
    sa.Column("saved", sa.Float, nullable=False),  # seconds since 1970
    sa.Column("judgement", sa.Text, nullable=False),
)
DECISIONS = sa.Table(
    "regcourse_decision",
    OUR_TABLES,
    sa.Column("assignment", sa.String(128), primary_key=True),
    sa.Column("student_id", sa.String(128), primary_key=True),
    sa.Column("notebook", sa.String(128), primary_key=True),
    sa.Column("evidence", sa.String(64), nullable=False),
    sa.Column("choice", sa.Integer, nullable=False),
)
# The time until which a student may hand in, in UTC. nbgrader's own extension counts too.
EXTENSIONS = sa.Table(
    "regcourse_extension",
    OUR_TABLES,
    sa.Column("assignment", sa.String(128), primary_key=True),
    sa.Column("student_id", sa.String(128), primary_key=True),
    sa.Column("origin", sa.String(32), primary_key=True),
    sa.Column("until", sa.DateTime, nullable=False),
)
CANCELLATIONS = sa.Table(
    "regcourse_cancellation",
    OUR_TABLES,
    sa.Column("assignment", sa.String(128), primary_key=True),
    sa.Column("notebook", sa.String(128), primary_key=True),
    sa.Column("cell", sa.String(128), primary_key=True),
    sa.Column("outcome", sa.String(32), nullable=False),
)
# No row is ever deleted. An act is one save or command, with a row for each thing that it changed.
HISTORY = sa.Table(
    "regcourse_history",
    OUR_TABLES,
    sa.Column("act", sa.Integer, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("at", sa.DateTime, nullable=False),  # in UTC
    sa.Column("assignment", sa.String(128), nullable=False),
    sa.Column("student_id", sa.String(128), nullable=False),  # empty for the whole class
    sa.Column("origin", sa.String(32), nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("undoes", sa.Integer),
    sa.Column("change", sa.Text, nullable=False),
)
# Formgrader writes nbgrader's own name columns into its pages unescaped, so exact names are kept here.
NAMES = sa.Table(
    "regcourse_name",
    OUR_TABLES,
    sa.Column("student_id", sa.String(128), primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
)
PARTICIPANTS = sa.Table(
    "regcourse_participant",
    OUR_TABLES,
    sa.Column("assignment", sa.String(128), primary_key=True),
    sa.Column("participant", sa.Integer, primary_key=True),
    sa.Column("student_id", sa.String(128), nullable=False),
)
LEDGERS = sa.Table(
    "regcourse_ledger",
    OUR_TABLES,
    sa.Column("assignment", sa.String(128), primary_key=True),
    sa.Column("is_filed", sa.Boolean, nullable=False),  # False while submitted/ lags behind it
    sa.Column("ledger", sa.Text, nullable=False),
)
