"""Cells that a template runs, so that no student's process makes the imports and caches of a first use.

They are nobody's answers, and change no library's settings.
"""

from collections.abc import Iterable

from ..model.packages import package

ROUNDS = 12  # Python rewrites code that runs often, which would otherwise be done anew in each process.
_ALWAYS = [
    """import numpy, regression_tutor as tutor
tutor.expect(a=tutor.Number(""), b=tutor.Row("", 2), c=tutor.Choice("", "oui", "non"))""",
    """def f(values): return [value for value in values]
a = numpy.random.default_rng(0).normal(size=2).mean()
b = numpy.array(f([0.5, 1]))
c = "oui"
print(a)""",
    "a = (1,5 + 2) × 3 %\nb = 1,5 ; 2\nc = oui\nb",
    "# Un mot.\na = 1,5 jours\nb = [2^2, numpy.sqrt(a)]\ndef f(x):\n    return x - x.mean()",
]
_BY_LIBRARY = {
    "pandas": "import pandas; print(pandas.DataFrame({'a': [0.5]}))",
    "matplotlib": """import matplotlib.pyplot as plt
plt.plot([0, 1], label="a"); plt.scatter([0], [1]); plt.xlabel("a"); plt.legend()""",
    "sklearn": """import numpy, pandas, sklearn.dummy, sklearn.model_selection
table = pandas.DataFrame(numpy.eye(10)).add_prefix("x")
sklearn.model_selection.cross_val_score(sklearn.dummy.DummyRegressor(), table, table["x0"])
sklearn.utils.check_array(table), sklearn.utils.check_array(numpy.eye(2))""",
    "statsmodels": """import numpy, statsmodels.api
str(statsmodels.api.OLS(numpy.arange(30) % 7, numpy.vander(numpy.arange(30), 2)).fit().summary())""",
}
# Students bring these in even where the course does not.
_USUAL = ("pandas", "matplotlib")


def cells(modules: Iterable[str], is_heavy: bool) -> list[str]:
    libraries = set(map(package, modules)).union(_USUAL if is_heavy else ())
    return [*(cell for library, cell in _BY_LIBRARY.items() if library in libraries), *_ALWAYS * ROUNDS]
