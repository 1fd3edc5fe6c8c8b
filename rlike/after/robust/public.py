"""The public names of this folder."""

from rlike.after.robust.clustered import vcovCL
from rlike.after.robust.newey_west import NeweyWest, bwNeweyWest
from rlike.after.robust.robust import hccm, sandwich, vcovHC

__all__ = ["NeweyWest", "bwNeweyWest", "hccm", "sandwich", "vcovCL", "vcovHC"]
