"""The bnlearn engine: finding or installing R, the process that runs it, and the calls made to it."""
