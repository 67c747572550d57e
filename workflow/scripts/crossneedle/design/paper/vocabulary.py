"""The paper's fixed words. Surnames and entities are those of its Table 1."""

from crossneedle.corpus.checks import Demands

# With the sounds of each one's two halves. `mute_e` is written and not said, and `ar` is an r after a vowel,
# which many speakers drop. `weak_e` and `schwa` may be heard as unstressed, so they vary more than `e`.
SOUNDS = {
    "Delcroft": ("d weak_e l", "k r o f t"),
    "Pikehart": ("p ai k mute_e", "h a ar t"),
    "Quellman": ("q w e l", "m schwa n"),
}
SURNAMES = tuple(SOUNDS)
ENTITIES = ("Brovencia", "Cinderfax", "Clevantra", "Motelvine", "Noiseweld", "Teraluxis")
FIRST_NAMES = {"vocalist": "John", "editor": "Paul", "ceo": "George", "chairman": "Richard"}
CATEGORIES = tuple(FIRST_NAMES)
DEMANDS = Demands(CATEGORIES, (*SURNAMES, *ENTITIES))
