"""The fixed words of the method. Surnames and entities are those of the paper's Table 1."""

from typing import Literal, get_args

SURNAMES = ("Delcroft", "Pikehart", "Quellman")
ENTITIES = ("Brovencia", "Cinderfax", "Clevantra", "Motelvine", "Noiseweld", "Teraluxis")
FIRST_NAMES = {"vocalist": "John", "editor": "Paul", "ceo": "George", "chairman": "Richard"}
CATEGORIES = tuple(FIRST_NAMES)

# Sizes count the words of this language, and translation starts from it.
SOURCE_LANGUAGE = "eng"
# The name of all models together in tables/claims.tsv.
POOLED = "pooled"

HaystackKind = Literal["bilingual_conflict", "monolingual_conflict", "bilingual_agree", "monolingual_agree"]
HAYSTACK_KINDS: tuple[HaystackKind, ...] = get_args(HaystackKind)

Status = Literal["ok", "overflow", "cut_off", "refused"]
STATUSES: tuple[Status, ...] = get_args(Status)

Outcome = Literal["x1", "x2", "both", "none"]

NameScript = Literal["latin", "native"]
# The paper's prompt and name script, which the others are compared with.
USUAL_PROMPT = "name_only"
USUAL_SCRIPT: NameScript = "latin"
