"""What must hold for any corpus, whatever its source."""

from crossneedle.core.errors import UserError
from crossneedle.core.vocabulary import ENTITIES, SOURCE_LANGUAGE, SURNAMES
from crossneedle.corpus.licences import CHOICES
from crossneedle.corpus.model import Article, Host

_RESERVED = {name.lower(): name for name in (*SURNAMES, *ENTITIES)}


def refuse_reserved_names(text: str, place: str) -> None:
    """A surname or entity outside the needles would be a third source, which no pair controls for."""
    lowered = text.lower()
    if found := [name for key, name in _RESERVED.items() if key in lowered]:
        raise UserError(
            f"{place} already holds '{found[0]}', which only the workflow may put into a haystack. "
            "Reword it, or leave it out."
        )


def check_host(host: Host, article: Article, place: str) -> None:
    length = len(article.paragraphs[SOURCE_LANGUAGE])
    if not 1 <= host.paragraph <= length:
        raise UserError(
            f"{place}: the needle is to follow paragraph {host.paragraph} of the host '{article.id}', which "
            f"has {length}. Give a number from 1 to {length}."
        )
    if not article.adaptable:
        cause = (
            f"its licence '{article.licence}' is not known to allow"
            if article.licence
            else "no licence allows"
        )
        raise UserError(
            f"{place}: a needle would change the host '{article.id}', and {cause} that. "
            f"Choose another host, or give a licence that does: {CHOICES}."
        )
