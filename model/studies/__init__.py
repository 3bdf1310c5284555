"""Studies: one experiment run at many points, on this machine or a cluster, and resumable."""
