"""What a finished batch's output and error files say about each of its requests."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from crossneedle.domain.calls import Reply
from crossneedle.inference.backends.openai.budget import Budget
from crossneedle.inference.backends.openai.faults import Fault, fault_of
from crossneedle.inference.backends.openai.parameters import Bodies, sent_details
from crossneedle.inference.backends.openai.replies import reply_of, reply_to_fault, shortened, usage_in
from crossneedle.inference.store.batches import Item, Submission


@dataclass
class Results:
    replies: list[tuple[Item, Reply]] = field(default_factory=list)
    faults: list[tuple[Item, Fault]] = field(default_factory=list)
    cost: float = 0.0


def results_of(
    submission: Submission, lines: Iterable[dict[str, Any]], budget: Budget, bodies: Bodies
) -> Results:
    results = Results()
    items = {item.key: item for item in submission.items}
    for line in lines:
        if (item := items.pop(line["custom_id"], None)) is None:
            continue
        limits = bodies.limits(item.limits, submission.settings)
        details = sent_details(submission.settings, item.limits, limits)
        details |= {"tier": "batch", "batch": submission.batch_id}
        try:
            completion = _completion_in(line)
            cost = budget.bill(usage_in(completion), "batch", limits.answer_budget, item.most_usd)
            results.cost += cost
            details["cost_usd"] = cost if budget.tariff else None
            reply = reply_of(completion, limits, item.stop, details)
        except Fault as fault:
            if rejection := reply_to_fault(fault, details):
                results.replies.append((item, rejection))
                results.cost += item.most_usd if fault.kind == "cut_off" else 0
            else:
                results.faults.append((item, fault))
            continue
        short = reply.status != "failed" and (reply.prompt_tokens or math.inf) < item.fewest_tokens
        results.replies.append((item, shortened(reply) if short else reply))
    return results


def _completion_in(line: dict[str, Any]) -> dict[str, Any]:
    response, error = line.get("response"), line.get("error")
    if isinstance(response, dict):
        status, body = response.get("status_code") or 200, response.get("body")
        if status == 200 and isinstance(body, dict) and (body.get("choices") or not body.get("error")):
            return body
        raise fault_of(status, body)
    fault = fault_of(400, error)
    # An error with no response is the batch's and not the request's, unless it says otherwise.
    raise Fault("transient", str(fault)) if fault.kind == "rejected" else fault
