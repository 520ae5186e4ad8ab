"""Why a point or a network that is given outright does what is claimed."""
