"""The losses by name.

To add one, write a `Loss` and its `Kernels` in a file, and list it here.
"""

from leanfit.solver.losses.binomial import Binomial
from leanfit.solver.losses.cox import Cox
from leanfit.solver.losses.gaussian import Gaussian
from leanfit.solver.losses.loss import Loss
from leanfit.solver.losses.multinomial import Multinomial
from leanfit.solver.losses.ordinal import Ordinal
from leanfit.solver.losses.poisson import Poisson

LOSSES: dict[str, type[Loss]] = {
    loss.name: loss for loss in (Binomial, Gaussian, Poisson, Multinomial, Ordinal, Cox)
}
