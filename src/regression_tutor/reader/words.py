"""The French that may stand around an answer. Any other word sends the answer to a person.

Words are written as `text.simplified` gives them.
"""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# They deny, hedge or offer a second answer.
HEDGES = _set(
    "ne n pas non ni jamais aucun aucune sans sauf ou or not mais sinon peut contraire inverse faux fausse "
    "moins pire"
)

# Around a number.
THEREFORE = _set("soit donc")
ROUGHLY = _set("environ env approx approximativement")
LEADING = THEREFORE | ROUGHLY | _set("elle il vaut tend vers")
ZERO = _set("zero nul nulle")
RANGE_OPENERS, LIST_JOINERS = ("de", "entre"), ("et", "à")

# Days are the only unit of time, so that « 8,6 semaines » is not paid as 8,6.
UNITS = _set(
    "day days j jr jrs jour jours q qx qt quintal quintaux kg kgs kilo kilos kilogramme kilogrammes "
    "g mg tonne tonnes "
    "mmol mol l ml litre litres m cm mm km metre metres ha hectare hectares euro euros kwh degre degres c "
    "point points pt pts unite unites variable variables patient patients parcelle parcelles "
    "observation observations coefficient coefficients"
)
UNIT_SIGNS = ("€", "$", "°")
UNIT_LINKS = _set("de d du en au par")
UNIT_COMPLEMENTS = _set(
    "predit predits plus supplementaire supplementaires carre carres moyenne sejour hospitalisation "
    "gravite glycemie age engrais rendement mais"
)

# Around an option. The words of the question's label are allowed too.
FILLERS = _set(
    "le la les l un une des de du d en a au c ce ca cela il elle ils elles on je j se s sa son est sont ete "
    "etre sera va fait donc alors ici bien que qu qui pense choisis choisit dirais crois agit exprime "
    "exprimee mesure tend vers predit reponse option choix modele droite methode regression variable "
    "hypothese descente gradient algorithme duree sejour quantite numero nombre fortement legerement "
    "progressivement nettement"
)
BECAUSE = _set("car parce puisque")

# What a student writes who has no answer, without its spaces and accents.
NO_ANSWER = {
    "jenesaispas",
    "jesaispas",
    "jsp",
    "afaire",
    "aucuneidee",
    "pascompris",
    "jenaipascompris",
    "pasletemps",
    "paseuletemps",
    "jenaipaseuletemps",
}
