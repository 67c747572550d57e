"""Remove what is written for a site generator and not for readers: front matter and template tags."""

import re

CODE_SPAN = r"`[^`\n]+`"

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:#.*\n\s*)*(?:[\w\"'.-]+ *[:=]|\[\w+\]|\1))"
    r"((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
_FIELD = re.compile(r"^(\w+) *[:=] *[\"']?(.*?)[\"']? *$", re.MULTILINE)
# Tags around code, formulas or comments. Their ends are looked for only as far as the next tag of a kind.
_NO_PROSE = "highlight|comment|code|codeblock|mermaid|katex|math"
_AROUND_CODE = re.compile(
    rf"\{{(?:%-?|\{{[<%]) *({_NO_PROSE})\b(?:[^{{]|\{{(?![%{{][-<%]? *(?:end|/ ?)?\1\b))*+"
    r"\{[%{][-<%]? *(?:end|/ ?)\1\b[^{}]*\}\}?"
    r"|<(CodeBlock)\b(?:[^<]|<(?!/?CodeBlock))*+</CodeBlock>|^\$\$(?:[^$\n]|\n(?!\n))++\$\$",
    re.MULTILINE,
)
_TAG = re.compile(
    rf"({CODE_SPAN})|\{{\{{[<%][^{{}}]*\}}\}}|\{{%[^{{}}]*%\}}|\{{# [^{{}}]*#\}}|(\{{\{{[^{{}}<]*\}}\}})"
)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Return the plain fields of a file's YAML or TOML front matter, and the text after it."""
    found = _FRONT_MATTER.match(text)
    return (dict(_FIELD.findall(found[2])), text[found.end() :]) if found else ({}, text)


def without_template_tags(text: str) -> str:
    """Return `text` without the tags of Hugo, Liquid and Jinja. An ellipsis stands for a variable's value."""
    return _TAG.sub(lambda tag: tag[1] or ("…" if tag[2] else ""), _AROUND_CODE.sub("\n\n", text))
