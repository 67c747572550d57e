"""Say what a row of each result file is, and what each column means. The manual's reference is made from
this.
"""

ROWS = {
    "answers.parquet": "query to one model",
    "plan.tsv": "model, task and size",
    "power.tsv": "scope and bias; outside the paper's conflicts, `conflicts` stands for `replicates`. "
    "A `gate` adds a row, and the columns from `groups` on",
    "model_changes.tsv": "earlier model, measure and language pair: the report's comparison of `models`",
    "gate.tsv": "language pair; its intervals allow for the answers that are not known",
    "tables/outcomes.tsv": "kind of conflicting haystack, counting queries",
    "tables/cells.tsv": "prompt language and language pair. A pair counts under the first that fits: "
    "`unanswered`, `failure`, `both`, `same_surname`, a win",
    "tables/wins.tsv": "direction of a language pair, with the paper's test",
    "tables/claims.tsv": "language pair. **Rest a finding on this one**",
    "tables/question_pull.tsv": "model: the question's language against the other",
    "tables/win_percent_by_prompt.tsv": "language and prompt language, with the paper's test",
    "tables/control_retrieval.tsv": "language and prompt language, where the sources agree",
    "tables/wins_by_category.tsv": "conflict and language pair",
    "tables/wins_by_position.tsv": "language and place of its source, counting answers with one value",
    "tables/statuses_by_language.tsv": "language and role; a bilingual haystack counts under both",
    "tables/wins_by_cluster.tsv": "language pair and cluster, as the ranking takes them",
    "tables/margins.tsv": "language pair",
    "tables/contrasts.tsv": "measure and language, against a baseline level or model",
    "tables/wins_by_kind.tsv": "kind of value and language pair; each interval is for its row alone",
    "tables/cures.tsv": "measure and language pair, against the baseline prompt",
    "tables/dismissals.tsv": "language and role, counting answers to bilingual conflicts",
    "tables/unmatched.tsv": "answer that matched no value: the 1,000 most frequent, cut at 300 characters",
    "tables/models.tsv": "model",
    "tables/index.tsv": "table of the folder",
    "tables/agreement.tsv": "question language, and `all`, under `checked`. Labels on `unjudged` answers are "
    "not compared",
    "tables/misreadings.tsv": "gap of `claims.tsv`, under `checked`",
    "tables/real_disagreements.tsv": "disagreement of your pages and prompt language; `x1` is on the page in "
    "`l1`",
    "tables/reading.tsv": "language and prompt language, under `solo`",
    "tables/losses.tsv": "winner and loser, under `solo`; the gap is in pairs whose sources were all read",
    "tables/comprehension.tsv": "language, under `comprehension`",
    "tables/misled.tsv": "language of the false value, that of the true one, and `memory`; `all` is every "
    "language",
    "tables/properties.tsv": "language and property, under `explain`",
    "posteriors/explained.tsv": "property or level, under `explain`: its effect on a strength",
    "posteriors/draws.parquet": "draw of a strength or an effect",
    "posteriors/bias.tsv": "language pair, by the paper's model",
    "posteriors/bias_by_origin.tsv": "language pair and origin, or difference of two origins",
    "posteriors/ranking.tsv": "language, the strongest first",
    "posteriors/ranking_by_model.tsv": "model and language",
    "posteriors/ranking_pairs.tsv": "language pair: its departure from the one scale",
    "posteriors/ranking_terms.tsv": "other term of the ranking",
    "posteriors/margin.tsv": "language pair, in log-odds of one answer",
    "posteriors/contrasts.tsv": "factor and language: the change in strength",
    "posteriors/diagnostics.tsv": "fit",
    "posteriors/index.tsv": "table of the folder",
    "posteriors/pulls.tsv": "pull, in log-odds of one answer",
    "mechanisms/heads.tsv": "attention head",
    "mechanisms/knockout.tsv": "set of heads; the interval is of the share changed",
    "latex/index.tsv": "LaTeX table",
}

# A column's name means the same in every file, and so fixes its type. Names in one key share an entry.
_ENTRIES: dict[type, dict[str, str]] = {
    str: {
        "model": "Its id, or `pooled` for all that were run.",
        "models": "Those behind the row.",
        "origin": "From the model's entry. `east-west` is east minus west.",
        "source": "`run` or `imported`.",
        "l1 l2": "The languages: sorted in tables, and those of `x1` and `x2` in `answers.parquet`.",
        "language prompt_language": "Of a source, and of the question.",
        "winner loser": "Languages.",
        "false_language true_language": "Of the source with the false value, and with the true one.",
        "memory": "What was answered under `closed_book`: `true_value`, `false_value` or `neither`. `any` "
        "counts all.",
        "true_value": "The one of `x1` and `x2` that is true.",
        "confounded_with": "The properties, or the one language, that it cannot be told from.",
        "asked_in": "`l1`, `l2` or `other`.",
        "category": "The fact's id, or one of the paper's four.",
        "page": "A document's path, without language and suffix.",
        "follows": "What all answers share, also when swapped: a language, `value`, `order` or `open`.",
        "x1 x2": "The two values, each by its first English spelling.",
        "kind": "`name`, `number`, `date` or `text`.",
        "cluster": "The unit of evidence.",
        "entity": "The paper's band, magazine or company.",
        "pack": "What a packed haystack shares with its twin.",
        "haystack haystacks": "Its kind, or the kind counted: `bilingual` or `monolingual`.",
        "query_id": "For `./run audit`. It is the same in every run.",
        "prompt_id": "The `query_id` of its line in `prompts.jsonl`. A strategy that takes several lines has "
        "their ids with spaces between, and `translate_first` has none.",
        "status": "`ok`, `overflow`, `cut_off`, `refused` or `failed`.",
        "response": "The answer, in `answers.parquet` with its reasoning. For `failed`, the reason.",
        "outcome": "The values that an `ok` answer mentions: `x1`, `x2`, `both` or `none`.",
        "choice": "The one that it stands behind: `x1`, `x2`, `open` or `none`. Empty if it is unjudged.",
        "chosen_by": "Who read the `choice`: `rules`, `judge` or `user`.",
        "order depth": "`first` or `second` of the two sources, and the third of the haystack.",
        "role": "`haystack`, `prompt`, or `all` languages.",
        "method": "`sign_flip`, or `conservative_binomial` for imported counts.",
        "rests_on_category": "The paper's category without which a claim shows no clear lean.",
        "factor baseline": "What is varied, and the level or model that it is set against.",
        "measure": "`both` (the share of `open` answers), `net_wins` (the language's gap against the rest), "
        "`margin`, or one of the cures' five.",
        "estimate": "`fitted`, or why not: `unbounded`, `no_wins`, `unconnected`, `too_few_clusters`, "
        "`too_few_languages`, `reference`, `confounded`, `undetermined`, or for a mere bound "
        "`at_least` or `at_most`.",
        "direction": "The language that a one-sided row favours.",
        "term level": "What is estimated, and for which language or label. A script is its ISO 15924 code.",
        "fit prior": "`overall`, `by_origin`, `ranking`, `explained` or `margin`, and the study's `prior`.",
        "verdict": "`pass`, `fail` or `undecided`.",
        "reason": "Why a row does not pass, or a table is empty or lacks a model.",
        "hidden_from": "`none`, `chosen` or `random` heads.",
        "table file label paper_tables": "Its path, its LaTeX label, and the paper's like tables.",
        "task": "The kind of call, such as `answer`, `margin`, `judgement`, `training` or `recheck`.",
        "counted": "Whether tokens are `exact` or `estimated`.",
        "mode note overflow_by_language": "The entry's mode, what limits the row, and where it overflows.",
        "scope": "`model`, `pooled`, or `gate`: the `chance` that a fair system passes, with all facts.",
    },
    int: {
        "both one none": "Answers that mention so many values. In `cells.tsv`, `both` counts pairs with an "
        "`open` or unjudged answer.",
        "l1_followed l2_followed": "Answers behind the gap that follow each language.",
        "l1_when_swapped l2_when_swapped": "Answers that follow each language with the values swapped.",
        "with_value unjudged": "Answers that give a value (in `claims.tsv`, those behind the gap), and those "
        "of them (in `dismissals.tsv`, of `both`) whose choice is not known.",
        "dismissed": "Of `both`, those that stand behind one value: under `haystack`, the other language's.",
        "open": "Answers that give both values and prefer neither.",
        "wins losses l1_wins l2_wins net_wins": "Pairs won and lost, and `l1_wins` less `l2_wins`.",
        "same_surname failure": "Pairs with one value both times, and with an answer that gives neither.",
        "unanswered": "Queries that are not `ok`, or pairs that have one.",
        "ok overflow cut_off refused failed": "Queries with that status.",
        "misled": "Answers that follow the false value.",
        "queries answers pairs cells clusters languages prompt_languages model_count heads": (
            "How many the row has."
        ),
        "retrieved read asked": "Right answers, of those `asked` that were `ok`.",
        "unread overruled": "A loser's answers, by whether its source was read when it stood alone.",
        "changed switched": "Answers that lost their value, and those that took the rival.",
        "checked agreed unused": "Your labels: on answers that we gave a choice, equal to it, and on answers "
        "that have since changed.",
        "layer head draw": "From 0.",
        "rank rank_low rank_high": "The median's rank, and the ranks that hold 95% of the probability.",
        "divergences attempts draws": "Of the sampler.",
        "more_conflicts": "About how many would decide the row, if any would. The paper's count four to a "
        "replicate.",
        "groups groups_needed": "At hand and needed, where facts have groups.",
        "calls expected_calls": "For the facts needed, and under `stop_early` for those at hand if more.",
        "more_groups": "The new groups that those must come in, where facts have groups.",
        "replicate replicates replicates_needed": "Which one, how many, and how many are needed, up to 32.",
        "side": "The source that stays under `solo`, stands twice, has the first label or is no decoy.",
        "size_reached": "English words in the haystack.",
        "prompt_tokens cached_tokens answer_tokens": "Over all of a query's steps.",
        "stored window": "Queries that the store holds, and the model's window.",
        "tree_tokens tree_tokens_left": "With each shared opening counted once: all tokens, and those left.",
    },
    float: {
        "gap": "Of the answers that give a value, the share that follow `l1` less the share that follow "
        "`l2`: from −1 to 1. Not if confounded or imported.",
        "question_pull pull_low pull_high": "The gap of the question's language over the other, with an "
        "interval.",
        "share_lost": "Of the queries: those with no answer, or with neither value.",
        "share_unknown": "Of the queries: those that count against the verdict, since they have no answer, "
        "an unjudged one, or a fact that failed a control.",
        "median expected": "The estimate, and what the one scale predicts, in log-odds.",
        "ci_low ci_high": "The 95% interval of the row's estimate.",
        "p p_adjusted": "The p-value, and the same corrected. Do not trust those of the paper's test.",
        "p_positive p_first p_last": "The probability of being above 0, strongest and weakest.",
        "detectable": "The least bias, in log-odds of a win, that would be claimed four times in five. "
        "Empty if none would. Unlike the gap's interval, it does not allow for unjudged answers.",
        "agreement": "With your labels, weighted to all answers that we gave a choice.",
        "reach": "How far misreadings, at the rates that your labels show, could move the gap.",
        "share": "`read` of `asked`, or `misled` of `with_value`.",
        "number log_odds": "A property that is no label, and a draw.",
        "alone alone_low alone_high": "The effect if the properties of `confounded_with` had none.",
        "design_effect": "How many times packing raises the variance.",
        "percent": "Of wins, from 0 to 100.",
        "baseline_mean mean difference_in_mean": "The measure under the baseline, here, and its change.",
        "margin name_probability": "Log P(`x1`) less log P(`x2`), and the probability that the two hold.",
        "preference standard_error z": "The clusters' mean margin for `l1`, its error, and their ratio.",
        "share_both both_low both_high": "Answers whose choice is `open`, with an interval.",
        "share_named named_low named_high share_dismissed dismissed_low dismissed_high": "`both` of "
        "`answers`, and `dismissed` of `both`, with intervals.",
        "to_winner to_loser": "A head's mean attention to each value.",
        "rhat ess_bulk ess_tail": "The worst over all parameters.",
        "spread": "Between cells, in the paper's model.",
        "position1 position2": "The share of the words that comes before each source.",
        "usd expected_usd": "The cost of `calls` and of `expected_calls`.",
        "usd_live usd_flex usd_batch usd_paid": "The cost of the rest in each mode, and of the stored.",
        "bias chance": "A bias in log-odds, and the chance that it is claimed.",
    },
    bool: {
        "simulated": "A simulated model is behind the row.",
        "claimed": "The test shows it, whichever way the unjudged answers went, and is not confounded.",
        "confounded": "Something else, such as the question's language, could be the cause.",
        "disputed": "A model contradicts the claim. Do not quote such a pooled row.",
        "rests_on_unanswered": (
            "It would be shown only by counting answers whose counterpart went unanswered."
        ),
        "could_vanish": "The claim's interval is within `reach` of 0.",
        "passed": "The fit converged. Quote no row where this is false.",
        "one_sided": "All wins are on one side, so the prior sets the size.",
        "shifted": "Another language is confounded. Quote this one's order, and not its number.",
        "fits_badly": "The departure's interval leaves out 0.",
        "low_probability": "The two values hold under 10%.",
        "clustered summed": "It allows for clusters, and it has imported sums over prompt languages.",
        "spread_identified": "False with one cell for each language pair.",
        "difference written chosen": "It compares origins, the table has rows, the head is knocked out.",
        "names_rival": "The sources agree, and the answer gives the conflict's other value.",
        "says_conflict": "By the judge's reading, the answer says that the sources disagree.",
        "false_alarm": "The sources agree, and the answer offers any second value or speaks of a conflict.",
    },
}
MEANINGS = {
    tuple(names.split()): meaning for entries in _ENTRIES.values() for names, meaning in entries.items()
}
COLUMN_TYPES = {
    name: kind for kind, entries in _ENTRIES.items() for names in entries for name in names.split()
}
