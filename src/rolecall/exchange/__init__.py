"""Controllers and tasks for other tools: neat-python, PettingZoo, C and plain Python."""
