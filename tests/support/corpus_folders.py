"""A copy of the example corpus for a test to change."""

import shutil

from crossneedle.config.corpus import CorpusSettings
from crossneedle.corpus.sources import read_corpus
from crossneedle.design.needles import DEMANDS
from crossneedle.io.files import RESOURCES

EXAMPLE = RESOURCES / "corpora" / "example"


class CorpusFolder:
    def __init__(self, path):
        self.path = shutil.copytree(EXAMPLE, path)
        self.manifest = path / "manifest.tsv"
        self.settings = CorpusSettings(source="folder", path=path)

    def read(self, languages=("deu", "eng")):
        return read_corpus(self.settings, languages, DEMANDS)

    def article(self, name, languages=("deu", "eng")):
        return next(article for article in self.read(languages).articles if article.id == name)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def rows(self):
        return [line.split("\t") for line in self.manifest.read_text(encoding="utf-8").splitlines()]

    def edit_row(self, name, /, **cells):
        header, *rows = self.rows()
        for row in rows:
            if row[0] == name:
                row[:] = (dict(zip(header, row, strict=True)) | cells).values()
        self.write("manifest.tsv", "".join("\t".join(row) + "\n" for row in (header, *rows)))

    def translate(self, language):
        """Stand-in translations: the English text with each paragraph marked."""
        for article in self.read(["eng"]).articles:
            marked = (f"[{language}] {text}" for text in article.paragraphs["eng"])
            self.write(f"{language}/{article.id}.txt", "\n\n".join(marked))
