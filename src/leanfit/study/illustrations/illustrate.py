"""Make the illustrations between a study and its report, since the report fits nothing itself."""

from dataclasses import dataclass

from leanfit.methods.catalogue import CATALOGUE
from leanfit.study.execution.threads import one_blas_thread
from leanfit.study.illustrations.components import (
    ClosestPair,
    Decomposition,
    closest_pair,
    decomposition,
)
from leanfit.study.illustrations.penalty_paths import PenaltyPaths, penalty_paths
from leanfit.study.illustrations.straight_design import StraightDesign
from leanfit.study.result import Result


@dataclass(frozen=True)
class Illustrations:
    """The numbers behind the teaching figures. Each is set if the study tried what it explains."""

    paths: PenaltyPaths | None = None
    components: Decomposition | None = None
    pair: ClosestPair | None = None
    note: str = ""  # It says which rows they were fitted to.


def illustrate(result: Result) -> Illustrations:
    if result.dataset.confounds is not None:  # These pictures have no place for the confounds.
        return Illustrations()
    tried = [CATALOGUE[name] for name in result.settings.methods]
    rotating = [method for method in tried if method.hyperparameter == "components"]
    if not rotating and all(method.l1_ratio is None for method in tried):
        return Illustrations()
    with one_blas_thread():
        design = StraightDesign.of(result)
        components = decomposition(design, rotating)
        pair = closest_pair(design) if components else None
        return Illustrations(penalty_paths(design, tried), components, pair, design.note)
