# What the rules of scan.smk depend on.

from functools import cache


@cache
def key_of_scan():
    """Return a digest of the pages, the seed and the code. Thousands of inputs would slow Snakemake down."""
    from crossneedle.runner.scans import scan_key

    try:
        if not SETTINGS.translator:
            SETTINGS.conflict_source.require_languages(NEEDLE_LANGUAGES)
        return scan_key(SETTINGS)
    except UserError as error:
        sys.exit(str(error))


def scanned_files(wildcards):
    """Return what the target `scan` makes. A folder may give disagreements, and yet no fact."""
    if not IS_SCANNED:
        sys.exit(
            "The target `scan` reads a folder of documents, and this study's `conflicts` names none.\n"
            f"Give the folder, as in `{PROGRAM} scan help/`, or add a line such as `conflicts: help/`."
        )
    found = checkpoints.scan_documents.get().output
    has_facts = read_json(Path(found.scan))["facts"]["conflicts"]
    corpus = [GIVEN_CORPUS, CORPUS, *rules.write_facts.output] if has_facts else []
    return {"found": list(found), "scan": found.scan, "facts": corpus, "corpus": corpus[1:2]}
