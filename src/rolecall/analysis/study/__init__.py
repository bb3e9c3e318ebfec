"""From the runs of a study to tidy tables of what they achieved."""
