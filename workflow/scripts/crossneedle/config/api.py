"""The catalogue entry of a model behind the OpenAI API or a compatible server."""

from typing import Any, Literal

from crossneedle.config.base import Count, DecodingEntry


class ApiEntry(DecodingEntry):
    backend: Literal["openai"]
    base_url: str | None = None
    concurrency: Count = 8

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        # On a server a name proves little, so the catalogue id stands in for a revision.
        return super().keyed_settings(model_id) | {"catalog_id": model_id if self.base_url else None}
