"""The expected game of equation (8): its operator F̃, its Jacobian, and a solver for VI(F̃, S).

A profile here has components down axis 0 and players along axis 1, whatever the dimension.
"""
