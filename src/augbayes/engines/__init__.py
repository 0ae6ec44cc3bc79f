"""The native and bnlearn engines, behind one interface."""
