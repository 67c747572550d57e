"""Each kind of figure's caption. They are files, and this imports little, for `snakemake --report`."""

from crossneedle.domain.factors import FACTORS, SIZE
from crossneedle.io.files import WORKFLOW

_FOLDER = WORKFLOW / "report"
# A factor's figure needs no caption of its own.
CAPTIONS = {factor.setting: _FOLDER / "levels.rst" for factor in FACTORS if factor is not SIZE} | {
    path.stem: path for path in sorted(_FOLDER.glob("figures/*.rst"))
}
