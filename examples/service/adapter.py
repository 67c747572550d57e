"""Put one query to a search service, in a collection that holds only that query's documents."""

import os
import re
import time
import uuid
import warnings

import httpx2

service = httpx2.Client(
    base_url=os.environ["SEARCH_URL"],
    headers={"Authorization": f"Bearer {os.environ['SEARCH_TOKEN']}"},
    timeout=60,
)


def answer(question: str, documents: list[dict[str, str]]) -> str:
    # The documents hold false values: they must meet neither your real pages nor another query's.
    collection = f"/collections/crossneedle-{int(time.time())}-{uuid.uuid4().hex}"
    try:
        service.put(collection).raise_for_status()
        service.post(f"{collection}/documents", json=documents).raise_for_status()
        wait_until_searchable(collection, len(documents))
        reply = service.post(f"{collection}/ask", json={"question": question}).raise_for_status()
        text: str = reply.json()["answer"]
        return text
    finally:
        delete(collection)


def wait_until_searchable(collection: str, count: int) -> None:
    # Wait for all of them, or the language that is indexed sooner would seem to be favoured.
    deadline, pause = time.monotonic() + 120, 0.01
    while service.get(collection).raise_for_status().json()["searchable"] < count:
        if time.monotonic() > deadline:
            raise TimeoutError("The documents were not searchable after two minutes.")
        time.sleep(pause := min(2 * pause, 2))


def delete(collection: str) -> None:
    try:
        if (reply := service.delete(collection)).status_code != 404:
            reply.raise_for_status()
    except httpx2.HTTPError as error:
        # To raise would lose the answer.
        warnings.warn(f"Test documents are left in the service ({type(error).__name__}).", stacklevel=1)


def delete_leftovers() -> None:
    # No query lasts an hour, so these belong to no live run.
    for name in service.get("/collections").raise_for_status().json():
        ours = re.fullmatch(r"crossneedle-(\d+)-[0-9a-f]{32}", name)
        if ours and int(ours[1]) < time.time() - 3600:
            delete(f"/collections/{name}")


delete_leftovers()
