"""The load benchmark, and the simulated clients that the fault benchmark also uses."""
