"""The call for a margin at the fork, which follows from an answer. vLLM's environment imports this too."""

from dataclasses import replace

from crossneedle.domain.calls import AnswerPayload, Call, Limits, MarginPayload, Reply
from crossneedle.domain.hashing import canonical_json
from crossneedle.inference.protocol import Model


def fork_call(model: Model, answer: Call, reply: Reply) -> Call | None:
    """None unless `answer` asks for one, and its reply comes to a value."""
    if not answer.fork_search or reply.status != "ok":
        return None
    # Not at the top: a job borrows the scorer's libraries only once it has read a shard with forks.
    from crossneedle.scoring.forks import fork_in

    if (fork := fork_in(answer.fork_search, reply.text)) is None:
        return None
    return replace(
        answer,
        key=model.margin_identity.key(answer.key, canonical_json(["fork", fork.before, fork.ways])),
        limits=Limits(0, answer.limits.window),
        stop=None,
        payload=MarginPayload(fork.ways, fork.before, answer.payload_as(AnswerPayload).reader_facts),
    )
