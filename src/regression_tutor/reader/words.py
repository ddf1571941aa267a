"""The French and the English that may stand around an answer. Any other word sends it to a person.

Both are read in any copy, so that no mark hangs on the language of the course.
Words are written as `text.simplified` gives them.
"""

import re


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# They deny, hedge or offer a second answer.
HEDGES = _set(
    "ne n pas non ni jamais aucun aucune sans sauf ou or not mais sinon peut contraire inverse faux fausse "
    "moins pire "
    "no nor neither never none nothing without except unless but otherwise instead rather either however "
    "although though maybe perhaps possibly might could may unsure doubt opposite reverse wrong false "
    "incorrect less fewer worse worst cannot cant isnt arent wasnt doesnt dont didnt wont wouldnt "
    "shouldnt couldnt hardly unlikely impossible"
)

# Around a number.
THEREFORE = _set("soit donc so hence thus therefore")
ROUGHLY = _set("environ env approx approximativement about around roughly approximately")
LEADING = THEREFORE | ROUGHLY | _set("elle il vaut tend vers exactly")
ZERO = _set("zero nul nulle nil")
RANGE_OPENERS, LIST_JOINERS = ("de", "entre", "from", "between"), ("et", "à", "and", "to")

MORE = _set("more extra additional")  # Before a unit, as in "2 more days".

# Each sign, with the words that spell it.
_SMALL_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
SIGNS = {
    **{str(number): word for number, word in enumerate(_SMALL_NUMBERS.split(), 1)},
    "-": "minus, negative",
    "√": "the square root of, square root of, square root, the root of, root of, sqrt of",
    "±": "plus ou moins, plus or minus, plus minus, give or take",
    "≈": "approx., an extra, an additional, a further, an increase of, a rise of, a total of",
}
SIGNS_AFTER_A_VALUE = {
    "+": "plus",
    "*": "times, multiplied by",
    "/": "divided by, over",
    "²": "squared",
    "³": "cubed",
    "^": "to the power of, to the power",
    "%": "percent, per cent, pourcent, pour cent",
    "=": (
        "equals, is equal to, is, gives, giving, makes, comes to, which is, which gives, which equals, "
        "which makes, which comes to, that is, that's, i.e., ie, rounds to, which rounds to, rounded to"
    ),
}

# « La durée prédite est de 12,5 jours »: a subject, one of these verbs, and what links it to its number.
VERBS = _set(
    "est sont vaut valent sera fait font donne obtient obtiens trouve tend converge augmente predit "
    "is are be was equals equal gives give get gets got find found obtain comes tends converges "
    "increases rises predicts expect expects works"
)
VERB_LINKS = _set(
    "de d a egal egale egaux egales vers donc alors bien to by of an out at therefore then thus"
)
# In a subject, they make the number something else than the answer.
OPERATIONS = _set(
    "double triple moitie tiers quart oppose absolue plus si twice half third quarter absolute more if"
)
NUMBER_WORDS = ZERO | _set(
    "deux trois quatre cinq six sept huit neuf dix demi moitie cent "
    "two three four five seven eight nine ten half hundred thousand million"
)
ARITHMETIC = re.compile(
    r"divis|multipli|ajout|addition|soustr|retran|enlev|racine|carre|puissance|negati|signe|oppose|inverse"
    r"|divid|subtract|squar|opposite"
    r"|(x|fois|plus|moins|sur|par|somme|moyenne|double|pour|pourcent)$"
    r"|(add|added|root|power|sign|times|minus|over|out|per|percent|sum|mean|average|twice)$"
)
INFINITY = re.compile(r"[-+−]? *(∞|inf|(l.|plus l.|moins l.|minus )?infini(e|te|ty)?)", re.IGNORECASE)
# In a reason, they offer a second answer.
SECOND_THOUGHTS = _set(
    "ou or sinon mais peut faux fausse but otherwise unless maybe perhaps wrong false actually"
)

_SPELLINGS = """
    jours jour j jr jrs day days, heures heure h hour hours, minutes minute min, secondes seconds,
    semaines semaine week weeks, mois month months, ans an annee annees year years,
    q qx qt quintal quintaux, kg kgs kilo kilos kilogramme kilogrammes kilogram kilograms,
    g gram grams, mg, tonnes tonne, mmol, mol, l litre litres liter liters, ml,
    m metre metres meter meters, m2, cm, mm, km, ha hectare hectares,
    euros euro eur €, dollars dollar usd $, pounds pound gbp £, francs franc fcfa,
    kwh, degres degre c degrees degree, points point pt pts, unites unite units unit,
    variables variable, patients patient, parcelles parcelle plots plot, observations observation,
    coefficients coefficient, people person persons, students student, items item"""
# Each spelling of a unit, with its first.
UNITS = {spelling: unit.split()[0] for unit in _SPELLINGS.split(",") for spelling in unit.split()}
TIMES = _set("heures minutes secondes semaines mois ans")  # Besides days.
LENGTHS = _set("m cm mm km")  # Squared, they are usual units too.
MULTIPLIER = re.compile(r"mill(e|ier|ion|iard)|thousand|billion|\b[kM] ?[€$£F]")
PER_ANY = _set("unites points patients parcelles observations ha")  # They may follow an answer's own unit.
CURRENCIES = ("€", "$", "£", "EUR", "USD", "GBP")
UNIT_SIGNS = ("€", "$", "£", "°")
UNIT_LINKS = _set("de d du en au par of in per")
UNIT_COMPLEMENTS = _set(
    "predit predits plus supplementaire supplementaires carre carres moyenne sejour hospitalisation "
    "gravite glycemie age engrais rendement mais cfa "
    "predicted more longer higher extra additional stay hospital severity glucose fertiliser fertilizer yield"
)

# Around an option. The words of the question's label are allowed too.
FILLERS = _set(
    "le la les l un une des de du d en a au c ce ca cela il elle ils elles on je j se s sa son est sont ete "
    "etre sera va fait donc alors ici bien que qu qui pense choisis choisit dirais crois agit exprime "
    "exprimee mesure tend vers predit reponse option choix modele droite methode regression variable "
    "hypothese descente gradient algorithme duree sejour quantite numero nombre fortement legerement "
    "progressivement nettement toujours tous toutes ces leur pour patient dose valeur prediction "
    "observe reel "
    "apporte obtenu utilise violee largement clairement evidemment effectivement forcement beaucoup tres "
    "the an it its they this that these i we my is are was be been has have will would does so then thus "
    "therefore here of by to for than think believe say choose pick answer choice model line method "
    "hypothesis assumption descent algorithm stay quantity number one value observed actual measured "
    "expressed strongly slightly gradually clearly obviously definitely indeed always all both "
    "their very much"
)
BECAUSE = _set("car parce puisque because since")
AFTER_AS = _set("it its the they their this there")  # "as it is lower" is a reason, and "as well as" is not.
NO = _set("non no")
NEGATIONS = NO | _set("not pas")

# What is written beside answers without saying anything of them, as in « je ne sais pas faire ».
GIVING_UP = _set(
    "sais jsp compris comprends comprend arrive arrivee reussi temps idee faire faite fini bloque bloquee "
    "know idk dunno idea clue understand understood stuck"
)
IDLE = GIVING_UP | _set(
    "je j ai n ne pas y a eu le la les l de d du en ce c cette ca cela est suis me m aucune rien trop tout "
    "comment quoi bien vraiment plus pu su trouve desole desolee monsieur madame pardon merci sur sure ou "
    "alors peut etre passe suite question exercice partie essai ici non et mais fait "
    "i am do dont did didnt not no have how to what this the really sorry thanks exercise part"
)
