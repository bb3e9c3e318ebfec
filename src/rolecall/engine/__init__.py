"""Lanes, phases and the step loop. Nothing here knows what a robot senses or does."""
