"""The French that may stand around an answer. Any other word sends the answer to a person.

Words are written as `text.simplified` gives them.
"""

import re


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

# « La durée prédite est de 12,5 jours »: a subject, one of these verbs, and what links it to its number.
VERBS = _set("est sont vaut valent sera fait font donne obtient obtiens trouve tend converge augmente predit")
VERB_LINKS = _set("de d a egal egale egaux egales vers donc alors bien")
# In a subject, they make the number something else than the answer.
OPERATIONS = _set("double triple moitie tiers quart oppose absolue plus si")
NUMBER_WORDS = ZERO | _set("deux trois quatre cinq six sept huit neuf dix demi moitie cent")
ARITHMETIC = re.compile(
    r"divis|multipli|ajout|addition|soustr|retran|enlev|racine|carre|puissance|negati|signe|oppose|inverse"
    r"|(x|fois|plus|moins|sur|par|somme|moyenne|double|pour|pourcent)$"
)
INFINITY = re.compile(r"[-+−]? *(∞|inf|(l.|plus l.|moins l.)?infinie?)", re.IGNORECASE)
# In a reason, they offer a second answer.
SECOND_THOUGHTS = _set("ou or sinon mais peut faux fausse")

# Each spelling of a unit, with its first. Days are the only unit of time: « 12 semaines » is not 12.
UNITS = {
    spelling: spellings.split()[0]
    for spellings in (
        *(
            "jours jour j jr jrs day days",
            "q qx qt quintal quintaux",
            "kg kgs kilo kilos kilogramme kilogrammes",
        ),
        *(
            "g",
            "mg",
            "tonnes tonne",
            "mmol",
            "mol",
            "l litre litres",
            "ml",
            "m metre metres",
            "cm",
            "mm",
            "km",
        ),
        *(
            "ha hectare hectares",
            "euros euro",
            "kwh",
            "degres degre c",
            "points point pt pts",
            "unites unite",
        ),
        *("variables variable", "patients patient", "parcelles parcelle", "observations observation"),
        "coefficients coefficient",
    )
    for spelling in spellings.split()
}
PER_ANY = _set("unites points patients parcelles observations ha")  # They may follow an answer's own unit.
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
    "progressivement nettement toujours tous toutes ces leur pour patient dose valeur prediction "
    "observe reel "
    "apporte obtenu utilise violee largement clairement evidemment effectivement forcement beaucoup tres"
)
BECAUSE = _set("car parce puisque")

# What is written beside answers without saying anything of them, as in « je ne sais pas faire ».
GIVING_UP = _set(
    "sais jsp compris comprends comprend arrive arrivee reussi temps idee faire faite fini bloque bloquee"
)
IDLE = GIVING_UP | _set(
    "je j ai n ne pas y a eu le la les l de d du en ce c cette ca cela est suis me m aucune rien trop tout "
    "comment quoi bien vraiment plus pu su trouve desole desolee monsieur madame pardon merci sur sure ou "
    "alors peut etre passe suite question exercice partie essai ici non et mais fait"
)
