"""A connection to the gradebook: nbgrader's tables, and ours beside them."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from ..model import formats
from ..model.course import Course
from ..model.engine import Engine
from ..model.errors import CourseError
from .tables import FORMAT, JUDGEMENTS, OUR_TABLES

WAIT_SECONDS = 600  # For another program to let go of the gradebook.


# Making a statement takes longer than running it.
@functools.lru_cache(maxsize=256)
def _statement(text: str, *lists: str) -> sa.TextClause:
    return sa.text(text).bindparams(*(sa.bindparam(name, expanding=True) for name in lists))


@functools.cache
def _insertion(table: str, *columns: str) -> sa.Insert:
    return sa.insert(sa.table(table, *map(sa.column, columns)))


@functools.lru_cache(maxsize=8)
def _engine(url: str) -> sa.Engine:
    """It keeps the statements that it has compiled, and no connection."""
    options = {"timeout": WAIT_SECONDS} if url.startswith("sqlite") else {}
    return sa.create_engine(url, connect_args=options, poolclass=sa.NullPool)


class Transaction:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection

    def rows(self, query: str, **parameters: object) -> list[Any]:
        """A parameter that is a list stands for the values after an `IN`."""
        lists = (name for name, value in parameters.items() if isinstance(value, list))
        return list(self.connection.execute(_statement(query, *lists), parameters).all())

    def run(self, statement: str, **parameters: object) -> None:
        self.connection.execute(_statement(statement), parameters)

    def run_for_each(self, statement: str, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            self.connection.execute(_statement(statement), rows)

    def insert(self, table: str, *rows: Mapping[str, object]) -> None:
        if rows:
            self.connection.execute(_insertion(table, *rows[0]), list(rows))

    def put(self, table: sa.Table, **row: object) -> None:
        """Insert a row into one of our tables, or replace it."""
        self.connection.execute(table.delete().where(*(key == row[key.name] for key in table.primary_key)))
        self.connection.execute(table.insert(), row)


class Gradebook:
    def __init__(self, course: Course) -> None:
        self.sqlite, self._is_checked = course.db_url.startswith("sqlite"), False
        self._course = course
        try:
            self.engine = _engine(course.db_url)
        except (sa.exc.ArgumentError, ImportError) as error:
            raise CourseError(f"CourseDirectory.db_url will not do: {error}.") from error

    @contextlib.contextmanager
    def _connection(self, writing: bool) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                if self.sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
                elif writing and self.engine.name == "postgresql":  # One writer at a time, as under SQLite.
                    connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('regcourse'))")
                yield connection
        except sa.exc.DatabaseError as error:
            raise CourseError(f"The gradebook cannot be used: {str(error.orig).strip()}.") from error

    def tables(self) -> set[str]:
        """Refuses a gradebook that a later version has written to."""
        with self._connection(writing=False) as connection:
            names = set(sa.inspect(connection).get_table_names())
            if FORMAT.name in names:
                formats.refuse_later(connection.scalar(sa.select(FORMAT.c.version)) or 1, "The gradebook")
        return names

    def _upgrade(self) -> None:
        """Once, for a gradebook of an earlier version or of plain nbgrader. It is all done, or none of it."""
        tables = self.tables()
        if "assignment" not in tables:
            raise CourseError("The gradebook is empty or gone. Run `regcourse build` to create it.")
        if JUDGEMENTS.name not in tables:
            with self._connection(writing=True) as connection:
                if sa.inspect(connection).has_table(JUDGEMENTS.name):
                    return  # Another command has just done it.
                from .migration import migrate

                OUR_TABLES.create_all(connection)
                migrate(Transaction(connection), str(Engine.of(self._course, code="")))
                connection.execute(FORMAT.delete())
                connection.execute(FORMAT.insert(), {"version": formats.VERSION})

    @contextlib.contextmanager
    def transaction(self, writing: bool = False) -> Iterator[Transaction]:
        """Waits while another program, such as Formgrader, holds the gradebook."""
        if not self._is_checked:
            self._upgrade()
            self._is_checked = True
        with self._connection(writing) as connection:
            yield Transaction(connection)


def stored_cells(course: Course, assignment: str) -> list[str]:
    """The checksum of each cell that the gradebook knows of the assignment."""
    gradebook = Gradebook(course)
    if "source_cell" not in gradebook.tables():
        return []
    with gradebook.transaction() as transaction:
        rows = transaction.rows(
            """SELECT s.checksum FROM source_cell s JOIN notebook n ON n.id = s.notebook_id
            JOIN assignment a ON a.id = n.assignment_id WHERE a.name = :assignment""",
            assignment=assignment,
        )
        return sorted(str(checksum) for (checksum,) in rows)
