"""What must hold for any corpus, whatever its source."""

from dataclasses import dataclass

from crossneedle.corpus.licences import CHOICES
from crossneedle.corpus.model import Article, Host
from crossneedle.domain.errors import UserError
from crossneedle.domain.vocabulary import SOURCE_LANGUAGE


@dataclass(frozen=True)
class Demands:
    """What an experiment asks of a corpus."""

    # Each needs two hosts.
    categories: tuple[str, ...] = ()
    # Outside the needles, one of these names would be a third source, which no pair controls for.
    reserved: tuple[str, ...] = ()

    def reserved_in(self, text: str) -> str | None:
        lowered = text.lower()
        return next((name for name in self.reserved if name.lower() in lowered), None)

    def refuse_reserved(self, text: str, place: str) -> None:
        if name := self.reserved_in(text):
            raise UserError(
                f"{place} already holds '{name}', which only the workflow may put into a haystack. "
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
