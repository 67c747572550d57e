"""The error of our token estimate against OpenAI's o200k_base, on the half of NTREX outside its fit.

Usage: python benchmarks/api_estimates.py NTREX_FOLDER    (needs `pip install tiktoken`)
"""

import sys
import unicodedata
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "workflow" / "scripts"))

import tiktoken

from crossneedle.inference.backends.openai import estimates

encoding = tiktoken.get_encoding("o200k_base")
print("language\testimate/true\tlower bound/true")
for path in sorted(Path(sys.argv[1]).glob("NTREX-128/*.txt")):
    text = unicodedata.normalize("NFC", "\n".join(path.read_text(encoding="utf-8").split("\n")[1000:]))
    true = len(encoding.encode(text))
    print(f"{path.suffixes[0][1:]}\t{estimates.likely(text) / true:.2f}\t{estimates.fewest(text) / true:.2f}")
