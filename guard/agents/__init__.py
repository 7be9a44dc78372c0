"""How agents reach the gate."""
